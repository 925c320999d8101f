package io.flinktsp.internal.definition;

import io.flinktsp.internal.row.KeyBytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Turns a table's keys into bytes and back with its serializer, for one thread. */
final class KeyCodec implements KeyBytes.Codec {
  private final TypeSerializer<Object> serializer;
  private final DataOutputSerializer buffer = new DataOutputSerializer(64);

  @SuppressWarnings("unchecked") // It is given keys of the type only.
  KeyCodec(TypeInformation<?> type, SerializerConfig config) {
    serializer = (TypeSerializer<Object>) type.createSerializer(config);
  }

  @Override
  public KeyBytes encode(Object key) {
    buffer.clear();
    try {
      serializer.serialize(key, buffer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new KeyBytes(buffer.getCopyOfBuffer());
  }

  @Override
  public Object decode(KeyBytes bytes) {
    try {
      return serializer.deserialize(new DataInputDeserializer(bytes.bytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
