package io.flinktsp.internal.value;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether nothing that an object can reach through its fields can ever change. The answer
 * comes from the classes alone, and is no when in doubt. For one thread.
 */
public final class Immutability {
  /** Reflection copies each field anew at every call. */
  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return findFields(type);
        }
      };

  private static final int MAX_OBJECTS = 10_000;

  private static final Set<Class<?>> VALUES =
      Set.of(
          Void.class,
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
          URI.class,
          Currency.class,
          Locale.class,
          ZoneId.class,
          OptionalInt.class,
          OptionalLong.class,
          OptionalDouble.class);

  private final List<Class<?>> vouchedFor;

  /** Not a ClassValue, which would let the JDK's classes hold on to a job's class loader. */
  private final Map<Class<?>, Shape> shapes = new HashMap<>();

  /** Takes classes that the caller knows to be immutable, though their fields do not show it. */
  public Immutability(Class<?>... vouchedFor) {
    this.vouchedFor = List.of(vouchedFor);
  }

  /** Tells whether this very object is immutable. */
  public boolean isCertain(@Nullable Object root) {
    if (root == null) {
      return true;
    }
    Shape shape = shapeOf(root.getClass());
    return shape == Verdict.IMMUTABLE || (shape != Verdict.MUTABLE && search(root));
  }

  /** Tells whether all objects are immutable that have exactly this one's class. */
  boolean isCertainByClass(Object object) {
    return shapeOf(object.getClass()) == Verdict.IMMUTABLE;
  }

  /** Tells whether all objects are immutable that a variable of this type can hold. */
  public boolean holdsForAll(Class<?> declared) {
    return holdsForAll(declared, new HashSet<>());
  }

  /** Returns the instance fields of a class, with those that it inherits. */
  static List<Field> fieldsOf(Class<?> type) {
    return FIELDS.get(type);
  }

  private static List<Field> findFields(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      Arrays.stream(owner.getDeclaredFields())
          .filter(field -> !Modifier.isStatic(field.getModifiers()))
          .forEach(fields::add);
    }
    return List.copyOf(fields);
  }

  static boolean isOfTheJdk(Class<?> type) {
    return type.getName().startsWith("java.");
  }

  /** A class that contains itself counts as immutable unless one of its other fields says no. */
  private boolean holdsForAll(Class<?> declared, Set<Class<?>> met) {
    if (declared.isPrimitive() || isValue(declared) || !met.add(declared)) {
      return true;
    }
    boolean subclassesHold =
        declared.isSealed()
            ? Arrays.stream(declared.getPermittedSubclasses()).allMatch(c -> holdsForAll(c, met))
            : Modifier.isFinal(declared.getModifiers()) && !declared.isArray();
    return subclassesHold
        && fieldsOf(declared).stream()
            .allMatch(field -> isFinal(field) && holdsForAll(field.getType(), met));
  }

  private boolean isValue(Class<?> type) {
    return VALUES.contains(type)
        || vouchedFor.contains(type)
        || Enum.class.isAssignableFrom(type)
        || (type.getPackageName().equals("java.time")
            && !type.isArray()
            && Modifier.isFinal(type.getModifiers()));
  }

  private Shape shapeOf(Class<?> type) {
    Shape shape = shapes.get(type);
    if (shape == null) {
      shape = examine(type);
      shapes.put(type, shape);
    }
    return shape;
  }

  private Shape examine(Class<?> type) {
    if (isValue(type)) {
      return Verdict.IMMUTABLE;
    }
    if (type == Optional.class) {
      return (Holder) (object, reach) -> ((Optional<?>) object).ifPresent(reach);
    }
    // These are what List.of, Set.of and Map.of return.
    if (type.getName().startsWith("java.util.ImmutableCollections$")) {
      if (Map.class.isAssignableFrom(type)) {
        return (Holder) (object, reach) -> reachEntries((Map<?, ?>) object, reach);
      }
      if (Collection.class.isAssignableFrom(type)) {
        return (Holder) (object, reach) -> ((Collection<?>) object).forEach(reach);
      }
    }
    List<Field> fields = fieldsOf(type);
    if (type.isArray() || !fields.stream().allMatch(Immutability::isFinal)) {
      return Verdict.MUTABLE;
    }
    List<Field> open = fields.stream().filter(field -> !holdsForAll(field.getType())).toList();
    return open.isEmpty()
        ? Verdict.IMMUTABLE
        : (Holder) (object, reach) -> open.forEach(f -> reach.accept(Part.valueOf(f, object)));
  }

  private boolean search(Object root) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(4));
    Queue<Object> unchecked = new ArrayDeque<>(4);
    Consumer<@Nullable Object> reach =
        object -> {
          if (object != null && !isCertainByClass(object) && seen.add(object)) {
            unchecked.add(object);
          }
        };
    for (Object next = root; next != null; next = unchecked.poll()) {
      if (seen.size() > MAX_OBJECTS || !(shapeOf(next.getClass()) instanceof Holder holder)) {
        return false;
      }
      holder.forEachHeld(next, reach);
    }
    return true;
  }

  private static void reachEntries(Map<?, ?> map, Consumer<@Nullable Object> reach) {
    map.keySet().forEach(reach);
    map.values().forEach(reach);
  }

  private static boolean isFinal(Field field) {
    return Modifier.isFinal(field.getModifiers()) && field.trySetAccessible();
  }

  /** What a class says about its instances. */
  private interface Shape {}

  private enum Verdict implements Shape {
    IMMUTABLE,
    MUTABLE
  }

  /** The instances never change themselves, so the answer depends on the objects they hold. */
  private interface Holder extends Shape {
    void forEachHeld(Object object, Consumer<@Nullable Object> reach);
  }
}
