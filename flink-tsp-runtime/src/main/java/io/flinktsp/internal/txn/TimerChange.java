package io.flinktsp.internal.txn;

import io.flinktsp.internal.store.Derivation;
import org.jspecify.annotations.Nullable;

/** What a transaction does to the pending timers, if it commits. */
public sealed interface TimerChange {
  /**
   * Adds a follow-up. If it has a name, it replaces any other with that. Takes the size of its
   * event.
   */
  record Schedule(
      int function,
      @Nullable Object partition,
      @Nullable String name,
      Object event,
      int bytes,
      long timestamp)
      implements TimerChange {}

  /** Removes the timer with a name. */
  record Cancel(int function, @Nullable Object partition, String name) implements TimerChange {}

  /** Moves a row's entry among the deadlines. Either is null where the row is missing. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record MoveDeadline(
      int table, byte @Nullable [] from, Derivation.@Nullable Entry to, long deadline)
      implements TimerChange {}
}
