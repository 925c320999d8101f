package io.flinktsp.internal.definition;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Measures values by serializing them. For one thread. */
final class ByteCounter {
  private static final int KEPT_BUFFER_BYTES = 64 * 1024;

  private final long limit;
  private DataOutputSerializer buffer = new DataOutputSerializer(256);

  ByteCounter(long limit) {
    this.limit = limit;
  }

  boolean fits(TypeSerializer<Object> serializer, Object value) {
    boolean written = false;
    try {
      serializer.serialize(value, buffer);
      written = true;
      return buffer.length() <= limit;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      // After a failure, Kryo may refuse all later values for the same buffer.
      if (!written || buffer.length() > KEPT_BUFFER_BYTES) {
        buffer = new DataOutputSerializer(256);
      }
      buffer.clear();
    }
  }
}
