package io.flinktsp.api;

import java.util.function.Predicate;

/**
 * An operation on one row, and the value that it yields.
 *
 * @param <V> the type of the value
 */
public interface Operation<V> extends Operand<V> {
  /**
   * Adds a condition over other rows, which is tested before the operation runs. If it is false the
   * whole transaction is rejected with {@code reason}.
   *
   * @param other an operand that depends on no write after this operation. If it is made later, as
   *     it is when written inside this call, it is worked out early.
   */
  <A> Operation<V> require(Operand<A> other, Predicate<A> condition, String reason);

  /**
   * Adds a condition on the value that this operation yields, which is tested after it runs. If it
   * is false the whole transaction is rejected with {@code reason}.
   */
  Operation<V> ensure(Predicate<V> condition, String reason);
}
