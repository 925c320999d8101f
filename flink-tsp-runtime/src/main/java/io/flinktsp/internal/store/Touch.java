package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNullElse;

import io.flinktsp.internal.value.Handles;
import io.flinktsp.internal.value.Part;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Reads a little of each object in a value, to bring those into the processor's cache. */
public final class Touch {
  private Touch() {}

  /**
   * Returns what touches a value and the objects in its fields, but not the elements of its
   * collections. The result means nothing, and has to be kept only so that the reads are.
   */
  public static ToLongFunction<@Nullable Object> of(TypeInformation<?> type) {
    Class<?> typeClass = type.getTypeClass();

    if (typeClass == BigDecimal.class) {
      return value -> value instanceof BigDecimal number ? number.scale() : 0;
    }
    List<ToLongFunction<Object>> fields =
        requireNonNullElse(Part.allOf(type), List.<Part>of()).stream()
            .filter(part -> part.getter() != null && !isLeftOut(part.type()))
            .map(part -> part.sumOf(of(part.type())))
            .toList();
    ToLongFunction<Object> inside = fields.isEmpty() ? value -> 1 : Handles.sum(fields);
    return value -> typeClass.isInstance(value) ? inside.applyAsLong(value) : 0;
  }

  /** These are mostly held in the field itself, or shared, or passed on unread. */
  private static boolean isLeftOut(TypeInformation<?> type) {
    return type.getTypeClass() == String.class
        || MethodType.methodType(type.getTypeClass()).hasWrappers()
        || type.getTypeClass().isEnum();
  }
}
