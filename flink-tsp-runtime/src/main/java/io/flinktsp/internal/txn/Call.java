package io.flinktsp.internal.txn;

import io.flinktsp.api.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * One event on its way through a {@link Stage}, as a transaction or a part of one. Calls run by
 * rank, and then as they were made.
 */
public final class Call implements Comparable<Call> {
  final Stage stage;
  final Object event;
  final long timestamp;
  final boolean late;
  private final int number;

  @Nullable Object result;
  @Nullable ReceiptAccess receipt;

  /** Set if the event is a retry of one in an earlier transaction. */
  @Nullable Outcome<Object, Object> retry;

  /** Whether an earlier member of the batch has the same id. */
  boolean repeats;

  Call(Stage stage, Object event, long timestamp, boolean late, int number) {
    this.stage = stage;
    this.event = event;
    this.timestamp = timestamp;
    this.late = late;
    this.number = number;
  }

  @Override
  public int compareTo(Call other) {
    return stage.rank != other.stage.rank
        ? Integer.compare(stage.rank, other.stage.rank)
        : Integer.compare(number, other.number);
  }
}
