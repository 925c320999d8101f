package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.value.Columnar;
import io.flinktsp.internal.value.Handles;
import io.flinktsp.internal.value.Part;
import io.flinktsp.internal.value.Wrapper;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.common.typeinfo.LocalTimeTypeInfo;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.EnumTypeInfo;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;

/**
 * Estimates the serialized size of a value without serializing it. That is done only for values
 * that Flink's own serializers are sure to write, and a character counts as one byte. Any other
 * value gets {@link #UNKNOWN} or more.
 */
final class SizeEstimates {
  /** Beyond every limit, and small enough that no sum of it overflows. */
  static final long UNKNOWN = 1L << 31;

  /** No value serializes to more than so many times its estimate. */
  static final int SLACK = 8;

  private static final int LENGTH_BYTES = Integer.BYTES;

  /** Kryo may write these, and if it can write one value of such a class, it can write all. */
  private static final Set<Class<?>> UNIFORM =
      Set.of(UUID.class, LocalDate.class, LocalTime.class, LocalDateTime.class, Duration.class);

  private static final int UNIFORM_BYTES = 16;

  private SizeEstimates() {}

  /** Returns the estimate for one thread. It may throw for a value that is not of the type. */
  @SuppressWarnings("unchecked") // It is given values of the type only.
  static ToLongFunction<Object> of(TypeInformation<?> type, SerializerConfig config) {
    Class<?> typeClass = type.getTypeClass();
    List<Part> parts = Part.allOf(type);
    if (parts != null) {
      return parts.stream().allMatch(Part::isReadable)
          ? ofParts(type, parts, config)
          : value -> UNKNOWN;
    }
    if (typeClass == Outcome.class && type instanceof Wrapper) {
      return ofCommitted(type.getGenericParameters(), config);
    }
    if (type.equals(Types.STRING)) {
      return text -> 1L + ((String) text).length();
    }
    if (type.equals(Types.BIG_DEC)) {
      return number -> 2 * LENGTH_BYTES + 1 + ((BigDecimal) number).precision() / 2;
    }
    if (type instanceof PrimitiveArrayTypeInfo<?> array) {
      long each = array.getComponentType().createSerializer(config).getLength();
      return elements -> LENGTH_BYTES + each * Array.getLength(typeClass.cast(elements));
    }
    if (type instanceof GenericTypeInfo && UNIFORM.contains(typeClass)) {
      return new LikeTheFirst(
          typeClass, ValueSizes.exact((TypeSerializer<Object>) type.createSerializer(config)));
    }
    boolean isFlinks =
        type instanceof BasicTypeInfo
            || type instanceof EnumTypeInfo
            || type instanceof LocalTimeTypeInfo;
    long length = isFlinks ? type.createSerializer(config).getLength() : -1;
    return value -> length >= 0 && typeClass.isInstance(value) ? length : UNKNOWN;
  }

  /** Only columns and a POJO's fields are sure to take null. A subclass has another serializer. */
  private static ToLongFunction<Object> ofParts(
      TypeInformation<?> type, List<Part> parts, SerializerConfig config) {
    Class<?> typeClass = type.getTypeClass();
    boolean isPojo = type instanceof PojoTypeInfo;
    long ofNull = isPojo || type instanceof Columnar ? 1 : UNKNOWN;
    List<ToLongFunction<Object>> terms = new ArrayList<>();
    terms.add(
        isPojo ? whole -> whole.getClass() == typeClass ? 1 : UNKNOWN : whole -> LENGTH_BYTES);
    for (Part part : parts) {
      ToLongFunction<Object> estimate = of(part.type(), config);
      terms.add(
          part.sumOf(
              value ->
                  value == null ? ofNull : Math.min(UNKNOWN, 1 + estimate.applyAsLong(value))));
    }
    return Handles.sum(terms);
  }

  /** These are the receipts of idempotent functions. */
  private static ToLongFunction<Object> ofCommitted(
      Map<String, TypeInformation<?>> parameters, SerializerConfig config) {
    ToLongFunction<Object> events = of(requireNonNull(parameters.get("IN")), config);
    ToLongFunction<Object> results = of(requireNonNull(parameters.get("R")), config);
    return value -> {
      Outcome<?, ?> outcome = (Outcome<?, ?>) value;
      Object result = outcome.result();
      return outcome.status() != Outcome.Status.COMMITTED
          ? UNKNOWN
          : 1
              + Long.BYTES
              + events.applyAsLong(outcome.event())
              + (result == null ? 0 : results.applyAsLong(result));
    };
  }

  private static final class LikeTheFirst implements ToLongFunction<Object> {
    private final Class<?> type;
    private final ValueSizes sizes;
    private boolean written;

    LikeTheFirst(Class<?> type, ValueSizes sizes) {
      this.type = type;
      this.sizes = sizes;
    }

    @Override
    public long applyAsLong(Object value) {
      written = written || sizes.of(value) >= 0;
      return type.isInstance(value) ? UNIFORM_BYTES : UNKNOWN;
    }
  }
}
