package io.flinktsp.internal.value;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether two values have the same content. Neither {@code equals} nor their bytes can: a
 * class may lack the first, and equal sets can be written in different orders.
 */
public final class Likeness {
  /** The pairs that are being compared further up, so that a cycle ends. */
  private final IdentityHashMap<Object, Object> open = new IdentityHashMap<>();

  private Likeness() {}

  /** Says yes if the values are equal, or if no difference can be found in their parts. */
  public static boolean holds(Object first, Object second) {
    return new Likeness().alike(first, second);
  }

  private boolean alike(@Nullable Object first, @Nullable Object second) {
    if (Objects.deepEquals(first, second)) {
      return true;
    }
    if (first == null || second == null) {
      return false;
    }
    if (open.putIfAbsent(first, second) != null) {
      return true;
    }
    boolean alike = partsAreAlike(first, second);
    open.remove(first);
    return alike;
  }

  private boolean partsAreAlike(Object first, Object second) {
    if (first instanceof Map<?, ?> one && second instanceof Map<?, ?> other) {
      return inAnyOrder(pairsOf(one), pairsOf(other));
    }
    if (first instanceof Set<?> one && second instanceof Set<?> other) {
      return inAnyOrder(one, other);
    }
    if (first instanceof Collection<?> one && second instanceof Collection<?> other) {
      return inOrder(one, other);
    }
    if (first instanceof Object[] one && second instanceof Object[] other) {
      return inOrder(Arrays.asList(one), Arrays.asList(other));
    }
    if (first instanceof Optional<?> one && second instanceof Optional<?> other) {
      return alike(one.orElse(null), other.orElse(null));
    }
    Class<?> type = first.getClass();
    if (type != second.getClass() || type.isArray() || first instanceof Enum) {
      return false;
    }
    if (Immutability.isOfTheJdk(type)) {
      return !overrides(type, "equals", Object.class)
          && (!overrides(type, "toString") || first.toString().equals(second.toString()));
    }
    return Immutability.fieldsOf(type).stream()
        .filter(Likeness::isContent)
        .allMatch(field -> alike(Part.valueOf(field, first), Part.valueOf(field, second)));
  }

  private boolean inOrder(Collection<?> first, Collection<?> second) {
    Iterator<?> others = second.iterator();
    return first.size() == second.size()
        && first.stream().allMatch(element -> alike(element, others.next()));
  }

  private boolean inAnyOrder(Collection<?> first, Collection<?> second) {
    List<?> unmatched = new ArrayList<>(second);
    for (Object element : first) {
      int at = 0;
      while (at < unmatched.size() && !alike(element, unmatched.get(at))) {
        at++;
      }
      if (at == unmatched.size()) {
        return false;
      }
      unmatched.remove(at);
    }
    return unmatched.isEmpty();
  }

  private static List<?> pairsOf(Map<?, ?> map) {
    return map.entrySet().stream()
        .map(entry -> Arrays.<@Nullable Object>asList(entry.getKey(), entry.getValue()))
        .toList();
  }

  private static boolean isContent(Field field) {
    return !Modifier.isTransient(field.getModifiers()) && field.trySetAccessible();
  }

  private static boolean overrides(Class<?> type, String method, Class<?>... parameters) {
    try {
      return type.getMethod(method, parameters).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("Every class has " + method, e);
    }
  }
}
