package io.flinktsp.internal.order;

import java.util.OptionalLong;

/**
 * The earliest timers that are yet to join a backlog: one of those that belong to no partition, and
 * one of those that do. At one timestamp the former come first.
 */
public final class NextTimers {
  private OptionalLong shared = OptionalLong.empty();
  private OptionalLong inPartition = OptionalLong.empty();
  private long earliest = Long.MAX_VALUE;

  /** The highest timestamp of which shard 0 has sent all follow-ups. */
  private long complete = Long.MAX_VALUE;

  public void set(OptionalLong shared, OptionalLong inPartition) {
    this.shared = shared;
    this.inPartition = inPartition;
    earliest = Math.min(shared.orElse(Long.MAX_VALUE), inPartition.orElse(Long.MAX_VALUE));
  }

  public void completeUpTo(long timestamp) {
    complete = timestamp;
  }

  /** Tells whether the earlier of the two is a partition's. */
  public boolean isInPartition() {
    return inPartition.isPresent()
        && (shared.isEmpty() || inPartition.getAsLong() < shared.getAsLong());
  }

  /**
   * Returns the highest timestamp at which no pending or unsent follow-up precedes those of
   * partitions.
   */
  public long clearForPartitions() {
    return shared.isEmpty() ? complete : Math.min(complete, shared.getAsLong() - 1);
  }

  /** Returns the greatest long if there is no timer. */
  long earliest() {
    return earliest;
  }

  boolean isAnyUpTo(long timestamp) {
    return earliest <= timestamp && (shared.isPresent() || inPartition.isPresent());
  }

  /** Tells whether the earliest has to wait for shard 0. */
  boolean isWaiting() {
    return isInPartition() && earliest > complete;
  }
}
