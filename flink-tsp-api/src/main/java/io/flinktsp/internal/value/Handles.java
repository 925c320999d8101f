package io.flinktsp.internal.value;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Joins small functions into one that the JVM compiles as it would hand-written code.
 *
 * <p>A loop over a type's fields makes a virtual call and a reflective read for each. A method
 * handle that is called often gets code of its own, in which all that is bound to it is a constant.
 * That reaches through lambdas and records, so their calls are inlined too.
 *
 * <p>All types are erased to {@code Object} first, since the JDK's shared handles would otherwise
 * hold on to a job's class loader.
 */
public final class Handles {
  private static final MethodHandle APPLY =
      methodOf(Function.class, "apply", Object.class, Object.class);
  private static final MethodHandle ACCEPT =
      methodOf(BiConsumer.class, "accept", void.class, Object.class, Object.class);
  private static final MethodHandle MEASURE =
      methodOf(ToLongFunction.class, "applyAsLong", long.class, Object.class);
  private static final MethodHandle ADD =
      methodOf(LongBinaryOperator.class, "applyAsLong", long.class, long.class, long.class)
          .bindTo((LongBinaryOperator) Long::sum);

  private Handles() {}

  /** Returns what reads a field that has been made accessible. */
  public static Function<Object, @Nullable Object> getterOf(Field field) {
    try {
      return functionOf(erased(MethodHandles.lookup().unreflectGetter(field)));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("The field " + field + " cannot be read", e);
    }
  }

  /** Returns what calls a constructor, with an argument from each of the functions. */
  public static Function<Object, @Nullable Object> construct(
      Constructor<?> constructor, List<Function<Object, @Nullable Object>> arguments) {
    constructor.setAccessible(true);
    try {
      return call(MethodHandles.lookup().unreflectConstructor(constructor), arguments);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(constructor + " cannot be called", e);
    }
  }

  /** The same for any method handle that returns something. */
  public static Function<Object, @Nullable Object> call(
      MethodHandle target, List<Function<Object, @Nullable Object>> arguments) {
    return functionOf(
        MethodHandles.permuteArguments(
            MethodHandles.filterArguments(
                erased(target),
                0,
                arguments.stream().map(APPLY::bindTo).toArray(MethodHandle[]::new)),
            MethodType.genericMethodType(1),
            new int[arguments.size()]));
  }

  /** Returns the sum of one or more measures. */
  public static ToLongFunction<Object> sum(List<ToLongFunction<Object>> terms) {
    MethodHandle sum =
        join(
            terms.stream().map(MEASURE::bindTo).toList(),
            (first, second) ->
                MethodHandles.permuteArguments(
                    MethodHandles.filterArguments(ADD, 0, first, second), first.type(), 0, 0));
    return value -> {
      try {
        return (long) sum.invokeExact(value);
      } catch (Throwable e) {
        throw unchecked(e);
      }
    };
  }

  /** Returns what takes one or more steps in their order. */
  public static <T> BiConsumer<Object, T> inTurn(List<BiConsumer<Object, T>> steps) {
    MethodHandle all =
        join(
            steps.stream().map(ACCEPT::bindTo).toList(),
            (first, second) -> MethodHandles.foldArguments(second, first));
    return (value, target) -> {
      try {
        all.invokeExact(value, (Object) target);
      } catch (Throwable e) {
        throw unchecked(e);
      }
    };
  }

  /** Halves the list, so that a wide record does not nest deeper than the compiler inlines. */
  private static MethodHandle join(List<MethodHandle> handles, BinaryOperator<MethodHandle> both) {
    int half = handles.size() / 2;
    return half == 0
        ? handles.get(0)
        : both.apply(
            join(handles.subList(0, half), both),
            join(handles.subList(half, handles.size()), both));
  }

  private static Function<Object, @Nullable Object> functionOf(MethodHandle handle) {
    return value -> {
      try {
        return (Object) handle.invokeExact(value);
      } catch (Throwable e) {
        throw unchecked(e);
      }
    };
  }

  private static MethodHandle erased(MethodHandle handle) {
    return handle.asType(handle.type().generic());
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException known ? known : new IllegalStateException(thrown);
  }

  private static MethodHandle methodOf(
      Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
    try {
      return MethodHandles.lookup()
          .findVirtual(owner, name, MethodType.methodType(result, parameters));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(owner + " lacks " + name, e);
    }
  }
}
