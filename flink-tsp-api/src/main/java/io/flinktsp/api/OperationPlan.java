package io.flinktsp.api;

/**
 * State access as a list of operations, each on one row, with what they need from each other
 * spelled out.
 *
 * @param <IN> the type of the events
 * @param <R> the type of a committed transaction's result
 */
@FunctionalInterface
public non-sealed interface OperationPlan<IN, R> extends StateAccess<IN, R> {
  /**
   * Lists the operations, which run after this returns. An exception, here or in one of their
   * functions, rolls the transaction back and makes the outcome failed.
   *
   * @return the operand whose value is the transaction's result
   */
  Operand<R> plan(IN event, Operations operations) throws Exception;
}
