package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.store.MovedRows;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What shards send each other. */
public sealed interface LoopMessage
    permits LoanBatch,
        LoopMessage.Token,
        LoopMessage.Stubs,
        LoopMessage.Handover,
        LoopMessage.Taken,
        LoopMessage.Fetch,
        LoopMessage.Fetched,
        LoopMessage.Written,
        LoopMessage.Greeting,
        LoopMessage.Scheduled,
        LoopMessage.Cleared {
  /** A shard's word to its own tail: the name under which its inbox can be found. */
  record Token(UUID id) implements LoopMessage {}

  /** Stubs of transactions that the sender has restored, or those that must run at the receiver. */
  record Stubs(int sender, Bundle bundle) implements LoopMessage {}

  /** Restored rows that the receiver owns from now on. */
  record Handover(int sender, MovedRows moved) implements LoopMessage {}

  /**
   * The first so many rows of a range.
   *
   * @param key that of a partition or of a plain row, or null for all of the owner's rows
   */
  record Wanted(int table, @Nullable RowKey key, KeyRange range, boolean descending, int count) {}

  /**
   * Asks a shard that has lent a partition, or its turn, for rows.
   *
   * @param request what the sender knows the waiting transaction by
   */
  record Fetch(int sender, int request, Wanted wanted) implements LoopMessage {}

  /** What a transaction that has the receiver's turn has written to a row or a partition. */
  record Written(int table, RowKey key, Excerpt rows) implements LoopMessage {}

  /** Answers a {@link Fetch}. */
  record Fetched(int request, int table, Excerpt rows) implements LoopMessage {}

  /** Answers one message of {@link Stubs}, or one {@link Handover}. */
  record Taken() implements LoopMessage {}

  /**
   * Ends a shard's stubs and handovers, and gives the frontier and the pending reads that it
   * restored, if any.
   */
  record Greeting(long frontier, List<ReadPoint> reads) implements LoopMessage {}

  /** From shard 0: stubs of follow-ups that it has scheduled. */
  record Scheduled(Bundle stubs) implements LoopMessage {}

  /**
   * From shard 0: no follow-up that is yet to be sent precedes anything up to the timestamp.
   *
   * @param complete whether none will have that very timestamp either
   */
  record Cleared(long timestamp, boolean complete) implements LoopMessage {}
}
