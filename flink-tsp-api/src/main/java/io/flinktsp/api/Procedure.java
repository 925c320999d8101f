package io.flinktsp.api;

import org.jspecify.annotations.Nullable;

/**
 * State access as plain Java over the declared rows.
 *
 * @param <IN> the type of the events
 * @param <R> the type of a committed transaction's result
 */
@FunctionalInterface
public non-sealed interface Procedure<IN, R> extends StateAccess<IN, R> {
  /**
   * Runs the transaction. An exception rolls it back and makes the outcome failed. The result is
   * copied, so it may be a reused object.
   */
  @Nullable R run(IN event, Transaction tx) throws Exception;

  /**
   * A procedure with no result.
   *
   * @param <IN> the type of the events
   */
  @FunctionalInterface
  interface Action<IN> extends Procedure<IN, Void> {
    /** Runs the transaction. An exception rolls it back and makes the outcome failed. */
    void apply(IN event, Transaction tx) throws Exception;

    @Override
    default @Nullable Void run(IN event, Transaction tx) throws Exception {
      apply(event, tx);
      return null;
    }
  }
}
