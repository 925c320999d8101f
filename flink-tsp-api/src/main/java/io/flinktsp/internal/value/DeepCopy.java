package io.flinktsp.internal.value;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * Copies records and lists as Flink's serializers do, with no reflection, and shares their
 * immutable parts where those would rebuild them. Other types are left to their serializers.
 */
final class DeepCopy {
  private final Immutability immutability = new Immutability();

  private DeepCopy() {}

  /** Returns what copies the values that {@link CopyRules#isCopiedDeeply}. For one thread. */
  static <T> Function<Object, @Nullable Object> of(
      TypeInformation<T> type, TypeSerializer<T> serializer) {
    return new DeepCopy().copierOf(type, () -> serializer);
  }

  @SuppressWarnings("unchecked") // It is given values of the type only.
  private Function<Object, @Nullable Object> copierOf(
      TypeInformation<?> type, Supplier<TypeSerializer<?>> serializer) {
    List<Part> parts = Part.allOf(type);
    Class<?> typeClass = type.getTypeClass();
    if (parts != null && type instanceof ListTypeInfo<?> list) {
      return ofList(list.getElementTypeInfo());
    }
    if (parts != null
        && typeClass.isRecord()
        && parts.size() == typeClass.getRecordComponents().length
        && parts.stream().allMatch(Part::isReadable)) {
      return ofRecord(typeClass, (PojoTypeInfo<?>) type, parts);
    }
    return ((TypeSerializer<Object>) serializer.get())::copy;
  }

  private Function<Object, @Nullable Object> ofList(TypeInformation<?> elementType) {
    if (immutability.holdsForAll(elementType.getTypeClass())) {
      return list -> new ArrayList<>((List<?>) list);
    }
    Function<Object, @Nullable Object> elements = ofPart(elementType);
    return list -> {
      List<@Nullable Object> copy = new ArrayList<>((List<?>) list);
      copy.replaceAll(element -> element == null ? null : elements.apply(element));
      return copy;
    };
  }

  private Function<Object, @Nullable Object> ofRecord(
      Class<?> record, PojoTypeInfo<?> type, List<Part> parts) {
    RecordComponent[] components = record.getRecordComponents();
    try {
      return Handles.construct(
          record.getDeclaredConstructor(
              Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new)),
          Arrays.stream(components)
              .map(component -> ofField(parts.get(type.getFieldIndex(component.getName()))))
              .toList());
    } catch (NoSuchMethodException e) {
      throw new LinkageError(record + " lacks its canonical constructor", e);
    }
  }

  private Function<Object, @Nullable Object> ofField(Part field) {
    Function<Object, @Nullable Object> getter = requireNonNull(field.getter());
    if (immutability.holdsForAll(field.type().getTypeClass())) {
      return getter;
    }
    Function<Object, @Nullable Object> copier = ofPart(field.type());
    return whole -> {
      Object value = getter.apply(whole);
      return value == null ? null : copier.apply(value);
    };
  }

  private Function<Object, @Nullable Object> ofPart(TypeInformation<?> type) {
    return copierOf(type, () -> type.createSerializer(new ExecutionConfig().getSerializerConfig()));
  }
}
