package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.store.MovedRows;
import java.util.List;
import java.util.UUID;

/** What shards send each other. */
public sealed interface LoopMessage
    permits LoanBatch,
        LoopMessage.Token,
        LoopMessage.Stubs,
        LoopMessage.Handover,
        LoopMessage.Taken,
        LoopMessage.Fetch,
        LoopMessage.Fetched,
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
   * Asks the owner of a borrowed partition for the first so many rows of a range.
   *
   * @param request what the sender knows the waiting transaction by
   */
  record Fetch(int sender, int request, int ticket, KeyRange range, boolean descending, int count)
      implements LoopMessage {}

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
