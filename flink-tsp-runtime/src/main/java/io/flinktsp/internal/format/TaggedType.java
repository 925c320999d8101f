package io.flinktsp.internal.format;

import static java.util.stream.Collectors.joining;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.value.OpaqueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Flink's type for records that each have one of several types. */
public final class TaggedType extends OpaqueType<Object> {
  private static final long serialVersionUID = 1L;

  private final List<TypeInformation<?>> types;

  private TaggedType(List<TypeInformation<?>> types) {
    this.types = types;
  }

  /**
   * Returns a type for the records of all the functions, which is their own if they have the same.
   * Throws if a record would not show which type it has.
   */
  public static TypeInformation<?> ofOutputs(List<TransactionFunction<?, ?>> functions) {
    List<TransactionFunction<?, ?>> distinct = new ArrayList<>();
    for (TransactionFunction<?, ?> function : functions) {
      if (distinct.stream().noneMatch(other -> other.outputType().equals(function.outputType()))) {
        distinct.forEach(other -> checkApart(other, function));
        distinct.add(function);
      }
    }
    List<TypeInformation<?>> types =
        distinct.stream().<TypeInformation<?>>map(TransactionFunction::outputType).toList();
    return types.size() == 1 ? types.get(0) : new TaggedType(types);
  }

  @Override
  public TypeSerializer<Object> createSerializer(SerializerConfig config) {
    return new TaggedSerializer(
        types.stream().map(Variant::of).toList(),
        types.stream().<TypeSerializer<?>>map(type -> type.createSerializer(config)).toList());
  }

  /** Returns {@code Outcome} if all records are outcomes, and otherwise {@code Object}. */
  @Override
  @SuppressWarnings("unchecked") // Each record is of that class.
  public Class<Object> getTypeClass() {
    Class<?> first = types.get(0).getTypeClass();
    boolean same = types.stream().allMatch(type -> type.getTypeClass() == first);
    return same ? (Class<Object>) first : Object.class;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TaggedType that && types.equals(that.types);
  }

  @Override
  public int hashCode() {
    return types.hashCode();
  }

  @Override
  public String toString() {
    return types.stream().map(Object::toString).collect(joining(", ", "OneOf<", ">"));
  }

  private static void checkApart(
      TransactionFunction<?, ?> first, TransactionFunction<?, ?> second) {
    Optional<Variant> common =
        Variant.of(first.outputType()).commonWith(Variant.of(second.outputType()));
    if (common.isPresent()) {
      throw new IllegalArgumentException(
          ("The records of functions '%s' and '%s' cannot be told apart in one stream: both can"
                  + " emit %s, but their types are %s and %s. Post-process them to the same type,"
                  + " or to classes that do not overlap.")
              .formatted(first, second, common.get(), first.outputType(), second.outputType()));
    }
  }
}
