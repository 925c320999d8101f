package io.flinktsp.internal.type;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What can be known about the subclasses of a type before any object of it is seen. */
public final class Subtypes {
  private Subtypes() {}

  /**
   * Returns a class whose objects belong to both types, if one is known. Two open interfaces may
   * have one that is not.
   */
  public static Optional<Class<?>> commonTo(Class<?> first, Class<?> second) {
    if (first.isAssignableFrom(second)) {
      return Optional.of(second);
    }
    if (second.isAssignableFrom(first)) {
      return Optional.of(first);
    }
    return Stream.concat(
            permittedBy(first).flatMap(subclass -> commonTo(subclass, second).stream()),
            permittedBy(second).flatMap(subclass -> commonTo(first, subclass).stream()))
        .findFirst();
  }

  /**
   * Returns the classes of a sealed hierarchy that none of the given ones covers. An open type
   * counts as covered by any subclass of it, since its other subclasses cannot be listed.
   */
  public static List<Class<?>> notCovered(Class<?> type, List<Class<?>> covering) {
    if (covering.stream().anyMatch(given -> given.isAssignableFrom(type))) {
      return List.of();
    }
    if (!type.isSealed()) {
      return covering.stream().anyMatch(type::isAssignableFrom) ? List.of() : List.of(type);
    }
    Stream<Class<?>> itself =
        Modifier.isAbstract(type.getModifiers()) ? Stream.empty() : Stream.of(type);
    return Stream.concat(
            itself, permittedBy(type).flatMap(subclass -> notCovered(subclass, covering).stream()))
        .distinct()
        .toList();
  }

  private static Stream<Class<?>> permittedBy(Class<?> type) {
    return type.isSealed() ? Arrays.stream(type.getPermittedSubclasses()) : Stream.empty();
  }
}
