package io.flinktsp.internal.definition;

import io.flinktsp.api.Table;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tells whether several threads can use one of the user's objects at once. */
public final class Immutability {
  private static final int MAX_OBJECTS = 10_000;

  private static final Set<Class<?>> VALUES =
      Set.of(
          Boolean.class,
          Byte.class,
          Character.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          String.class,
          BigInteger.class,
          BigDecimal.class,
          UUID.class,
          Table.class);

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Queue<Object> unchecked = new ArrayDeque<>();

  private Immutability() {}

  /** Returns true only if nothing that the object can reach through its fields can ever change. */
  public static boolean isCertain(Object root) {
    Immutability search = new Immutability();
    search.reach(root);
    try {
      while (!search.unchecked.isEmpty()) {
        if (search.seen.size() > MAX_OBJECTS || !search.check(search.unchecked.remove())) {
          return false;
        }
      }
      return true;
    } catch (IllegalAccessException e) {
      return false;
    }
  }

  private boolean check(Object object) throws IllegalAccessException {
    Class<?> type = object.getClass();
    if (VALUES.contains(type)
        || object instanceof Enum
        || type.getPackageName().equals("java.time")) {
      return true;
    }
    // What List.of, Set.of and Map.of return.
    if (type.getName().startsWith("java.util.ImmutableCollections$")) {
      if (object instanceof Map<?, ?> map) {
        map.keySet().forEach(this::reach);
        map.values().forEach(this::reach);
      } else if (object instanceof Collection<?> collection) {
        collection.forEach(this::reach);
      }
      return object instanceof Map || object instanceof Collection;
    }
    return !type.isArray() && checkFields(object);
  }

  private boolean checkFields(Object object) throws IllegalAccessException {
    for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())) {
          continue;
        }
        if (!Modifier.isFinal(field.getModifiers()) || !field.trySetAccessible()) {
          return false;
        }
        reach(field.get(object));
      }
    }
    return true;
  }

  private void reach(@Nullable Object object) {
    if (object != null && seen.add(object)) {
      unchecked.add(object);
    }
  }
}
