package io.flinktsp.internal.value;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.api.java.typeutils.EitherTypeInfo;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.MapTypeInfo;
import org.apache.flink.api.java.typeutils.ObjectArrayTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * A field, or the elements, of one of Flink's own composite types.
 *
 * @param step what a path to the part ends with, such as {@code .items} or {@code []}
 * @param getter takes a field out of a value of the whole type. Null for elements, and for a field
 *     that cannot be read.
 * @param elements takes the elements out of a value of the whole type. Null for a field.
 */
public record Part(
    String step,
    TypeInformation<?> type,
    @Nullable Function<Object, @Nullable Object> getter,
    @Nullable Function<Object, Iterable<?>> elements) {
  /**
   * Returns the parts of a type, or null unless it is {@link Columnar} or a composite type of
   * Flink's core.
   */
  public static @Nullable List<Part> allOf(TypeInformation<?> type) {
    if (type instanceof Columnar row) {
      return IntStream.range(0, row.names().size())
          .mapToObj(i -> one("." + row.names().get(i), row.typeAt(i), value -> row.get(value, i)))
          .toList();
    }
    // A subclass from elsewhere, such as Avro's kind of POJO, has a serializer of its own.
    if (!type.getClass().getPackageName().equals(PojoTypeInfo.class.getPackageName())) {
      return null;
    }
    if (type instanceof PojoTypeInfo<?> pojo) {
      return IntStream.range(0, pojo.getArity()).mapToObj(index -> fieldOf(pojo, index)).toList();
    }
    if (type instanceof TupleTypeInfo<?> tuple) {
      return IntStream.range(0, tuple.getArity())
          .mapToObj(i -> one(".f" + i, tuple.getTypeAt(i), value -> ((Tuple) value).getField(i)))
          .toList();
    }
    if (type instanceof RowTypeInfo row) {
      return IntStream.range(0, row.getArity())
          .mapToObj(i -> unread("." + row.getFieldNames()[i], row.getTypeAt(i)))
          .toList();
    }
    if (type instanceof EitherTypeInfo<?, ?> either) {
      return List.of(
          unread(".left", either.getLeftType()), unread(".right", either.getRightType()));
    }
    return elementsOf(type);
  }

  /** Tells whether a type has the serializer that its parts suggest, which options can change. */
  public static boolean hasUsualSerializer(TypeInformation<?> type, TypeSerializer<?> serializer) {
    return serializer.equals(type.createSerializer(new ExecutionConfig().getSerializerConfig()));
  }

  /** Returns what reads each of a type's fields that can be read. */
  public static List<Function<Object, @Nullable Object>> gettersOf(TypeInformation<?> type) {
    List<Function<Object, @Nullable Object>> getters = new ArrayList<>();
    for (Part part : requireNonNullElse(allOf(type), List.<Part>of())) {
      if (part.getter != null) {
        getters.add(part.getter);
      }
    }
    return getters;
  }

  public boolean isReadable() {
    return getter != null || elements != null;
  }

  /** Returns what adds up a measure of all in this part of a value, which must be readable. */
  public ToLongFunction<Object> sumOf(ToLongFunction<@Nullable Object> measure) {
    Function<Object, @Nullable Object> field = getter;
    if (field != null) {
      return whole -> measure.applyAsLong(field.apply(whole));
    }
    Function<Object, Iterable<?>> all = requireNonNull(elements);
    return whole -> {
      long sum = 0;
      for (Object element : all.apply(whole)) {
        sum += measure.applyAsLong(element);
      }
      return sum;
    };
  }

  /** Tells whether a test is known to hold for all that is not null in this part of a value. */
  boolean allMatch(Object whole, Predicate<Object> test) {
    if (elements == null) {
      return getter != null && passes(getter.apply(whole), test);
    }
    for (Object element : elements.apply(whole)) {
      if (!passes(element, test)) {
        return false;
      }
    }
    return true;
  }

  /** Reads a field that has been made accessible. */
  static @Nullable Object valueOf(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("The field " + field + " cannot be read", e);
    }
  }

  private static @Nullable List<Part> elementsOf(TypeInformation<?> type) {
    if (type instanceof ListTypeInfo<?> list) {
      return List.of(each("[]", list.getElementTypeInfo(), value -> (Iterable<?>) value));
    }
    if (type instanceof ObjectArrayTypeInfo<?, ?> array) {
      return List.of(
          each("[]", array.getComponentInfo(), value -> Arrays.asList((Object[]) value)));
    }
    if (type instanceof MapTypeInfo<?, ?> map) {
      return List.of(
          each("[key]", map.getKeyTypeInfo(), value -> ((Map<?, ?>) value).keySet()),
          each("[value]", map.getValueTypeInfo(), value -> ((Map<?, ?>) value).values()));
    }
    // Flink 1.20 has no type for sets, so this jar cannot name that class.
    if (type.getClass().getSimpleName().endsWith("SetTypeInfo")) {
      try {
        Object element = type.getClass().getMethod("getElementTypeInfo").invoke(type);
        return List.of(each("[]", (TypeInformation<?>) element, value -> (Iterable<?>) value));
      } catch (ReflectiveOperationException e) {
        return null;
      }
    }
    return null;
  }

  private static Part fieldOf(PojoTypeInfo<?> pojo, int index) {
    String name = pojo.getFieldNames()[index];
    TypeInformation<?> type = pojo.getTypeAt(index);
    List<Field> fields =
        Immutability.fieldsOf(pojo.getTypeClass()).stream()
            .filter(field -> field.getName().equals(name))
            .toList();
    if (fields.size() != 1 || !fields.get(0).trySetAccessible()) {
      return unread("." + name, type);
    }
    Field field = fields.get(0);
    return one("." + name, type, Handles.getterOf(field));
  }

  private static Part one(
      String step, TypeInformation<?> type, Function<Object, @Nullable Object> getter) {
    return new Part(step, type, getter, null);
  }

  private static Part each(
      String step, TypeInformation<?> type, Function<Object, Iterable<?>> elements) {
    return new Part(step, type, null, elements);
  }

  /** Makes a part whose values are not looked at, so no test is known to hold for them. */
  private static Part unread(String step, TypeInformation<?> type) {
    return new Part(step, type, null, null);
  }

  private static boolean passes(@Nullable Object value, Predicate<Object> test) {
    return value == null || test.test(value);
  }
}
