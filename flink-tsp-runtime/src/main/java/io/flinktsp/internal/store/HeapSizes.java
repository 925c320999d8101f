package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.value.Part;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Reckons what each value of a type takes on the heap. It looks at every value, since a sample
 * would miss the rare large one. Where the type shows its parts that takes a few nanoseconds, and
 * otherwise it serializes the value. Any thread may call this.
 */
public final class HeapSizes implements ToLongFunction<@Nullable Object> {
  /** An object's header, and the reference to it. */
  private static final long OBJECT_BYTES = 20;

  private static final long SMALL_OBJECT_BYTES = 40;

  private final long fixed;

  /** Null if all values take the same. */
  private final @Nullable ToLongFunction<Object> variable;

  private HeapSizes(long fixed, @Nullable ToLongFunction<Object> variable) {
    this.fixed = fixed;
    this.variable = variable;
  }

  public static HeapSizes of(TypeInformation<?> type, SerializerConfig config) {
    Class<?> typeClass = type.getTypeClass();
    if (typeClass == String.class) {
      return new HeapSizes(SMALL_OBJECT_BYTES, text -> 2L * ((String) text).length());
    }
    if (typeClass == BigDecimal.class) {
      return new HeapSizes(SMALL_OBJECT_BYTES, number -> ((BigDecimal) number).precision() / 2);
    }
    if (typeClass.isEnum()
        || typeClass == UUID.class
        || typeClass.getPackageName().equals("java.time")) {
      return new HeapSizes(typeClass.isEnum() ? Integer.BYTES : SMALL_OBJECT_BYTES, null);
    }
    if (type instanceof PrimitiveArrayTypeInfo<?> array) {
      long each = array.getComponentType().createSerializer(config).getLength();
      return new HeapSizes(OBJECT_BYTES, elements -> each * Array.getLength(elements));
    }
    List<Part> parts = Part.allOf(type);
    if (parts != null && parts.stream().allMatch(part -> part.sum() != null)) {
      return ofParts(parts, config);
    }
    TypeSerializer<?> serializer = type.createSerializer(config);
    return serializer.getLength() >= 0
        ? new HeapSizes(OBJECT_BYTES / 2 + serializer.getLength(), null)
        : new HeapSizes(OBJECT_BYTES, new Serialized(serializer));
  }

  /** Tells whether all values take the same, which is then little. */
  public boolean isFixed() {
    return variable == null;
  }

  @Override
  public long applyAsLong(@Nullable Object value) {
    return variable == null || value == null ? fixed : fixed + variable.applyAsLong(value);
  }

  private static HeapSizes ofParts(List<Part> parts, SerializerConfig config) {
    long fixed = OBJECT_BYTES;
    ToLongFunction<Object> variable = null;
    for (Part part : parts) {
      HeapSizes sizes = of(part.type(), config);
      if (sizes.isFixed() && part.isField()) {
        fixed += sizes.fixed;
        continue;
      }
      var sum = requireNonNull(part.sum());
      ToLongFunction<Object> others = variable;
      variable =
          others == null
              ? whole -> sum.applyAsLong(whole, sizes)
              : whole -> others.applyAsLong(whole) + sum.applyAsLong(whole, sizes);
    }
    return new HeapSizes(fixed, variable);
  }

  /** Objects take about twice their bytes, with their headers and references. */
  private static final class Serialized implements ToLongFunction<Object> {
    private final ValueSizes sizes;

    @SuppressWarnings("unchecked") // It is given values of the type only.
    Serialized(TypeSerializer<?> serializer) {
      sizes =
          new ValueSizes((TypeSerializer<Object>) serializer, ValueSizes.VARIABLE, Long.MAX_VALUE);
    }

    @Override
    public synchronized long applyAsLong(Object value) {
      try {
        return 2L * sizes.of(value);
      } catch (RuntimeException e) {
        return SMALL_OBJECT_BYTES; // Whoever has to serialize it will say that it cannot be.
      }
    }
  }
}
