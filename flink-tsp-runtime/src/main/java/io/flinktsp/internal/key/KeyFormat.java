package io.flinktsp.internal.key;

import io.flinktsp.internal.type.StoredType;
import io.flinktsp.internal.type.Structure;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.jspecify.annotations.Nullable;

/** How the keys in some state were written. */
public sealed interface KeyFormat {
  /** Tells whether the stored bytes of each key are those that the codec gives it. */
  boolean isWrittenLike(KeyCodec codec);

  /** Returns what makes keys of today's type from the bytes, or null if those are of another. */
  @Nullable Decoder decoderFor(TypeInformation<?> type, KeyCodec codec, SerializerConfig config);

  /** Reads one key. */
  interface Decoder {
    Object decode(byte[] bytes) throws IOException;
  }

  /** By a {@link KeyCodec}, as in format 2. */
  record Encoded(Structure structure) implements KeyFormat {
    @Override
    public boolean isWrittenLike(KeyCodec codec) {
      return codec.structure().canRead(structure);
    }

    @Override
    public @Nullable Decoder decoderFor(
        TypeInformation<?> type, KeyCodec codec, SerializerConfig config) {
      KeyCodec earlier = codec.reading(structure);
      return earlier == null ? null : earlier::decode;
    }

    @Override
    public String toString() {
      return structure.toString();
    }
  }

  /** By Flink's serializer, as in format 1. */
  record Serialized(StoredType stored) implements KeyFormat {
    @Override
    public boolean isWrittenLike(KeyCodec codec) {
      return false;
    }

    /** The job that wrote the keys may have differed from this one in whether it forced Kryo. */
    @Override
    public @Nullable Decoder decoderFor(
        TypeInformation<?> type, KeyCodec codec, SerializerConfig config) {
      SerializerConfig opposite = config.copy();
      opposite.configure(
          new Configuration().set(PipelineOptions.FORCE_KRYO, !config.isForceKryoEnabled()),
          Thread.currentThread().getContextClassLoader());
      for (SerializerConfig tried : List.of(config, opposite)) {
        @SuppressWarnings("unchecked") // It only reads.
        TypeSerializer<Object> reader =
            stored.asSameType((TypeSerializer<Object>) type.createSerializer(tried));
        if (reader != null) {
          return bytes -> reader.deserialize(new DataInputDeserializer(bytes));
        }
      }
      return null;
    }

    @Override
    public String toString() {
      return stored.toString();
    }
  }
}
