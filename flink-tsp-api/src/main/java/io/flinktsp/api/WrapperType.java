package io.flinktsp.api;

import io.flinktsp.internal.value.Copier;
import io.flinktsp.internal.value.OpaqueType;
import io.flinktsp.internal.value.Wrapper;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Flink's type for a class of ours that holds values of the user's types. */
abstract class WrapperType<T> extends OpaqueType<T> implements Wrapper {
  private static final long serialVersionUID = 1L;

  private final Class<?> typeClass;
  private final List<TypeInformation<?>> parameters;

  /** Takes the types of the class's type parameters, in their order. */
  WrapperType(Class<?> typeClass, TypeInformation<?>... parameters) {
    this.typeClass = typeClass;
    this.parameters = List.of(parameters);
  }

  /** Returns what Flink's type extraction has found for a type parameter, or throws. */
  @SuppressWarnings("unchecked") // Flink has matched the name with its type.
  static <P> TypeInformation<P> parameter(
      Map<String, TypeInformation<?>> found, String name, Class<?> owner) {
    TypeInformation<?> type = found.get(name);
    if (type == null) {
      throw new InvalidTypesException(
          "The type parameters of %1$s are unknown here. Pass %1$s.type(...) to returns()."
              .formatted(owner.getSimpleName()));
    }
    return (TypeInformation<P>) type;
  }

  static <P> Copier<P> copierOf(TypeInformation<P> parameter, SerializerConfig config) {
    return new Copier<>(parameter, parameter.createSerializer(config));
  }

  @Override
  public final Map<String, TypeInformation<?>> getGenericParameters() {
    Map<String, TypeInformation<?>> named = new HashMap<>();
    for (int i = 0; i < parameters.size(); i++) {
      named.put(typeClass.getTypeParameters()[i].getName(), parameters.get(i));
    }
    return named;
  }

  @Override
  @SuppressWarnings("unchecked") // A class literal has no type parameters.
  public final Class<T> getTypeClass() {
    return (Class<T>) typeClass;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof WrapperType<?> that
        && typeClass == that.typeClass
        && parameters.equals(that.parameters);
  }

  @Override
  public final int hashCode() {
    return parameters.hashCode();
  }

  @Override
  public final String toString() {
    return parameters.stream()
        .map(Object::toString)
        .collect(Collectors.joining(", ", typeClass.getSimpleName() + "<", ">"));
  }
}
