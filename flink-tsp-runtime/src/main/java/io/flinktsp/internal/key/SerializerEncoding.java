package io.flinktsp.internal.key;

import io.flinktsp.internal.type.Snapshots;
import io.flinktsp.internal.type.Structure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a value of a user's own {@link TypeInformation} as the bytes of its serializer. Its author
 * vouches that equal values have equal bytes, and they sort by those.
 */
final class SerializerEncoding extends Encoding {
  private static final String KIND = "serialized";

  private final TypeSerializer<Object> serializer;
  private final DataOutputSerializer buffer = new DataOutputSerializer(64);

  @SuppressWarnings("unchecked") // It is given values of the type only.
  SerializerEncoding(TypeInformation<?> type) {
    this((TypeSerializer<Object>) serializerOf(type));
  }

  private SerializerEncoding(TypeSerializer<Object> serializer) {
    this.serializer = serializer;
  }

  /** Returns a serializer that none of the job's settings has a say in. */
  static <T> TypeSerializer<T> serializerOf(TypeInformation<T> type) {
    return type.createSerializer(new ExecutionConfig().getSerializerConfig());
  }

  @Override
  void write(Object value, KeyWriter out) {
    buffer.clear();
    try {
      serializer.serialize(value, buffer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.writeBytes(buffer.getSharedBuffer(), buffer.length());
  }

  @Override
  Object read(KeyReader in) {
    try {
      return serializer.deserialize(new DataInputDeserializer(in.readBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  Structure structure() {
    String snapshot =
        Base64.getEncoder().encodeToString(Snapshots.toBytes(serializer.snapshotConfiguration()));
    return new Structure(KIND, List.of(snapshot), List.of());
  }

  @Override
  @Nullable Encoding reading(Structure stored) {
    if (!stored.kind().equals(KIND)) {
      return null;
    }
    TypeSerializer<Object> reader =
        Snapshots.readerOf(
            Snapshots.fromBytes(Base64.getDecoder().decode(stored.names().get(0))), serializer);
    return reader == null ? null : new SerializerEncoding(reader);
  }
}
