package io.flinktsp.internal.exchange;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Keeps the shards that work on large rounds together in step. Left alone, each answers every
 * message at once, and eight of them send seven times as many as their chains need.
 *
 * <p>A shard <i>joins</i> the partners of its round, and leaves them at its end. It holds its rows
 * until each partner that has joined it too is at its own step, and then sends all at once with the
 * next step. That cannot deadlock: a shard with the lowest step may always send, and does so, if
 * only an empty batch, as soon as a partner is ahead.
 */
final class Synchronizer {
  /** Stands for the step of a shard that has not joined. */
  static final long ABSENT = -1;

  // By shard, the last step that it has sent here, and that it was sent.
  private final long[] heard;
  private final long[] told;

  private final BitSet partners = new BitSet();
  private long step;

  Synchronizer(int shards) {
    heard = new long[shards];
    told = new long[shards];
    Arrays.fill(heard, ABSENT);
    Arrays.fill(told, ABSENT);
  }

  void join(BitSet shards) {
    partners.or(shards);
    step = Math.max(step, Arrays.stream(heard).max().orElseThrow());
  }

  void leave() {
    partners.clear();
  }

  void hear(int shard, long itsStep) {
    heard[shard] = itsStep;
  }

  /**
   * Goes on to the next step if that is allowed, and if there are rows to send or a partner waits.
   */
  boolean tryAdvance(boolean hasRows) {
    long furthest = step;
    for (int shard = partners.nextSetBit(0); shard >= 0; shard = partners.nextSetBit(shard + 1)) {
      if (heard[shard] != ABSENT && heard[shard] < step) {
        return false;
      }
      furthest = Math.max(furthest, heard[shard]);
    }
    step = Math.max(furthest, hasRows ? step + 1 : step);
    return true;
  }

  /** Tells whether a shard has to hear from this one, even if no row goes there. */
  boolean owes(int shard) {
    if (!partners.get(shard)) {
      return told[shard] != ABSENT;
    }
    return told[shard] == ABSENT || (heard[shard] != ABSENT && told[shard] < step);
  }

  /** Returns the step for a batch to a shard, which only the last of a step brings up to date. */
  long tell(int shard, boolean isLast) {
    if (isLast) {
      told[shard] = partners.get(shard) ? step : ABSENT;
    }
    return told[shard];
  }
}
