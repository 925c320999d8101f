package io.flinktsp.internal.store;

import io.flinktsp.api.TspOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Measures a table's values by serializing them. That also finds a value that cannot be serialized,
 * before it can fail every checkpoint. For one thread.
 */
public final class ValueSizes {
  public static final int VARIABLE = -1;

  private static final int KEPT_BUFFER_BYTES = 64 * 1024;

  private final TypeSerializer<Object> serializer;
  private final int fixedSize;
  private final long limit;
  private DataOutputSerializer buffer = new DataOutputSerializer(256);

  /** Takes the size that all values have, or {@link #VARIABLE}. */
  public ValueSizes(TypeSerializer<Object> serializer, int fixedSize, long limit) {
    this.serializer = serializer;
    this.fixedSize = fixedSize;
    this.limit = limit;
  }

  boolean isFixed() {
    return fixedSize != VARIABLE;
  }

  public int of(Object value) {
    if (isFixed()) {
      return fixedSize;
    }
    boolean written = false;
    try {
      serializer.serialize(value, buffer);
      written = true;
      return buffer.length();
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

  int check(Object value, String table) {
    int size = of(value);
    if (size > limit && !isFixed()) {
      throw new IllegalArgumentException(
          "A value for table '%s' is larger than %s, which is %d bytes"
              .formatted(table, TspOptions.MAX_ROW_SIZE.key(), limit));
    }
    return size;
  }
}
