package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import java.io.IOException;
import java.io.Reader;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Keeps a plain table's rows in a state of bytes. */
final class SerializedRows implements RowState<Object> {
  private static final int KEPT_BUFFER_BYTES = 1 << 20;

  private final RowState<byte[]> bytes;
  private final TypeSerializer<Object> values;
  private DataOutputSerializer buffer = new DataOutputSerializer(256);

  SerializedRows(RowState<byte[]> bytes, TypeSerializer<Object> values) {
    this.bytes = bytes;
    this.values = values;
  }

  @Override
  public @Nullable Object read(RowKey key) throws Exception {
    return valueIn(bytes.read(key), values);
  }

  @Override
  public void write(RowKey key, @Nullable Object value) throws Exception {
    if (value == null) {
      bytes.write(key, null);
    } else {
      buffer.clear();
      values.serialize(value, buffer);
      bytes.write(key, buffer.getCopyOfBuffer());
      if (buffer.length() > KEPT_BUFFER_BYTES) {
        buffer = new DataOutputSerializer(256);
      }
    }
  }

  @Override
  public long placeOf(long code) {
    return bytes.placeOf(code);
  }

  @Override
  public Stream<RowKey> keys() {
    return bytes.keys();
  }

  @Override
  public @Nullable Reader<Object> newReader() {
    Reader<byte[]> reader = bytes.newReader();
    TypeSerializer<Object> own = values.duplicate();
    return reader == null ? null : key -> valueIn(reader.read(key), own);
  }

  private static @Nullable Object valueIn(
      byte @Nullable [] stored, TypeSerializer<Object> serializer) throws IOException {
    return stored == null ? null : serializer.deserialize(new DataInputDeserializer(stored));
  }
}
