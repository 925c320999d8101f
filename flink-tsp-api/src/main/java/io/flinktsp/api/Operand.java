package io.flinktsp.api;

import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A value that will be known when the transaction runs. It belongs to the {@link Operations} that
 * made it and must not be kept for another event. Several functions may be handed the same value,
 * so none may change it.
 *
 * @param <V> the type of the value
 */
public interface Operand<V> {
  /** Yields a function of this value. */
  <T> Operand<T> map(Function<V, T> function);

  /** Yields a function of this value and another. */
  <A, T> Operand<T> with(Operand<A> other, BiFunction<V, A, T> function);
}
