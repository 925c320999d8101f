package io.flinktsp.internal.store;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.value.Part;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Measures values, and finds one that cannot be serialized before it can fail every checkpoint. A
 * value that is plainly far below the limit gets an {@linkplain SizeEstimates estimate}, and any
 * other is serialized. For one thread.
 */
public final class ValueSizes {
  private static final int VARIABLE = -1;
  private static final int KEPT_BUFFER_BYTES = 64 * 1024;

  private final TypeSerializer<Object> serializer;

  /** The size that all values have, or {@link #VARIABLE}. */
  private final int fixedSize;

  private final Supplier<ToLongFunction<Object>> estimates;
  private final long limit;

  /** Made at the first value, since a router never measures one. */
  private @Nullable ToLongFunction<Object> estimate;

  private DataOutputSerializer buffer = new DataOutputSerializer(256);

  private ValueSizes(
      TypeSerializer<Object> serializer,
      int fixedSize,
      Supplier<ToLongFunction<Object>> estimates,
      long limit) {
    this.serializer = serializer;
    this.fixedSize = fixedSize;
    this.estimates = estimates;
    this.limit = limit;
  }

  /** Takes the most bytes that {@link #check} allows. */
  @SuppressWarnings("unchecked") // It is given values of the type only.
  public static ValueSizes of(TypeInformation<?> type, SerializerConfig config, int limit) {
    TypeSerializer<Object> serializer = (TypeSerializer<Object>) type.createSerializer(config);
    return new ValueSizes(
        serializer,
        fixedSizeOf(type, config),
        () ->
            Part.hasUsualSerializer(type, serializer)
                ? SizeEstimates.of(type, config)
                : value -> SizeEstimates.UNKNOWN,
        limit);
  }

  /** Returns sizes that serialize every value. */
  static ValueSizes exact(TypeSerializer<Object> serializer) {
    return new ValueSizes(
        serializer, VARIABLE, () -> value -> SizeEstimates.UNKNOWN, Integer.MAX_VALUE);
  }

  /** Returns a value's size, or throws if it cannot be serialized. */
  public int of(Object value) {
    if (isFixed()) {
      return fixedSize;
    }
    long estimated = estimateOf(value);
    return estimated <= limit / SizeEstimates.SLACK ? (int) estimated : serialize(value);
  }

  boolean isFixed() {
    return fixedSize != VARIABLE;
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

  private long estimateOf(Object value) {
    if (estimate == null) {
      estimate = estimates.get();
    }
    try {
      return estimate.applyAsLong(value);
    } catch (RuntimeException unfit) {
      return SizeEstimates.UNKNOWN; // The serializer will say what is wrong with it.
    }
  }

  private int serialize(Object value) {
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

  private static int fixedSizeOf(TypeInformation<?> type, SerializerConfig config) {
    if (type instanceof PojoTypeInfo<?> pojo && pojo.getTypeClass().isRecord()) {
      int[] fields =
          IntStream.range(0, pojo.getArity())
              .map(field -> fixedSizeOf(pojo.getTypeAt(field), config))
              .toArray();
      return IntStream.of(fields).anyMatch(size -> size == VARIABLE)
          ? VARIABLE
          : IntStream.of(fields).sum();
    }
    TypeSerializer<?> serializer = type.createSerializer(config);
    return serializer.getLength() > 0 && serializer.isImmutableType()
        ? serializer.getLength()
        : VARIABLE;
  }
}
