package io.flinktsp.internal.merge;

import io.flinktsp.internal.log.Command;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.store.RowChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a shard sends to the merger. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public sealed interface MergerInput {
  /**
   * A transaction that changed watched tables or is logged, with its place in the order.
   *
   * @param step how many transactions ran in the same place before it
   */
  record Commit(
      Moment moment,
      long orderKey,
      Arrival arrival,
      int ordinal,
      int step,
      List<RowChange> changes,
      @Nullable Command command)
      implements MergerInput, Comparable<Commit> {

    /** Returns a commit that has this one's place in the order, and nothing else. */
    Commit place() {
      return new Commit(moment, orderKey, arrival, ordinal, step, List.of(), null);
    }

    @Override
    public int compareTo(Commit other) {
      int order = moment.compareTo(other.moment);
      if (order == 0) {
        order = Long.compare(orderKey, other.orderKey);
      }
      if (order == 0) {
        order = arrival.compareTo(other.arrival);
      }
      if (order == 0) {
        order = Integer.compare(ordinal, other.ordinal);
      }
      return order != 0 ? order : Integer.compare(step, other.step);
    }
  }

  /** Says that the shard has sent all its commits before the moment. */
  record Progress(int shard, int shards, Moment moment) implements MergerInput {}

  /** Some rows of a scan, one after another as the result type's serializer writes them. */
  record Scanned(ReadPoint point, int rows, byte[] results) implements MergerInput {}

  /**
   * Ends one shard's share of a read. All shards end the same reads in the same order.
   *
   * @param folded the serialized fold of the shard's rows. Empty if there is none.
   * @param parts the shard's parts of the read's counters, each as a change from nothing
   */
  record Share(
      int shard,
      int shards,
      ReadPoint point,
      long rows,
      byte[] folded,
      @Nullable String failure,
      List<RowChange> parts)
      implements MergerInput {}

  /** A request that did not run. One shard reports it for all. */
  record Refused(ReadPoint point, String reason) implements MergerInput {}

  /**
   * A timestamp in the order in which shards run. In arrival order they first catch up on what was
   * restored, and then time starts afresh.
   */
  record Moment(boolean catchingUp, long timestamp) implements Comparable<Moment> {
    /** Before all commits. */
    public static final Moment START = new Moment(true, Long.MIN_VALUE);

    @Override
    public int compareTo(Moment other) {
      return catchingUp != other.catchingUp
          ? (catchingUp ? -1 : 1)
          : Long.compare(timestamp, other.timestamp);
    }
  }
}
