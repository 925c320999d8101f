package io.flinktsp.internal.store;

import io.flinktsp.internal.value.Handles;
import io.flinktsp.internal.value.Part;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.ArrayList;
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
    if (parts != null && parts.stream().allMatch(Part::isReadable)) {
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
    List<ToLongFunction<Object>> variable = new ArrayList<>();
    for (Part part : parts) {
      HeapSizes sizes = of(part.type(), config);
      long each = sizes.fixed;
      ToLongFunction<Object> rest = sizes.variable;
      if (rest != null) {
        variable.add(part.sumOf(value -> value == null ? each : each + rest.applyAsLong(value)));
      } else if (part.getter() == null) {
        variable.add(part.sumOf(value -> each));
      } else {
        fixed += each;
      }
    }
    return new HeapSizes(fixed, variable.isEmpty() ? null : Handles.sum(variable));
  }

  /** Objects take about twice their bytes, with their headers and references. */
  private static final class Serialized implements ToLongFunction<Object> {
    private final ValueSizes sizes;

    @SuppressWarnings("unchecked") // It is given values of the type only.
    Serialized(TypeSerializer<?> serializer) {
      sizes = ValueSizes.exact((TypeSerializer<Object>) serializer);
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
