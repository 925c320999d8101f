package io.flinktsp.internal.time;

import org.jspecify.annotations.Nullable;

/**
 * A router's watermark in event time. For one thread.
 *
 * <p>The router never passes idleness on. Flink would order it among a shard's channels by chance,
 * and two shards would reach different frontiers. Instead a router that is idle or quiet follows
 * the slowest active one, so that it holds nobody up and runs ahead of nobody. With none active,
 * all go as far as any of them can vouch for. An input that has ended vouches for its own events
 * only, or a live one that wakes would be late for ever.
 *
 * <p>It also sends a big jump in steps, as the shards' horizon allows, so that barriers get through
 * between them.
 */
public final class Pacer {
  /** The rest of the quiet wait is left for hearing from the board and running the transaction. */
  private static final double SHARE_OF_WAIT_SPENT_LISTENING = 0.6;

  public static final long MAX_TICK_MILLIS = 50;

  private final long tickMillis;
  private final long ticksUntilQuiet;

  private long watermark = Long.MIN_VALUE;
  private long highestTimestamp = Long.MIN_VALUE;
  private long horizon;
  private long silentTicks;
  private boolean idle;
  private boolean ended;

  /** Whether the last watermark was a false end, and if so, whether no event has come since. */
  private boolean falselyEnded;

  private boolean asleep;

  /** The timestamp up to which a false end has released the events. */
  private long released = Long.MIN_VALUE;

  /** After a restore, nothing is sent until all shards have said how much they hold. */
  public Pacer(@Nullable Long quietWaitMillis, boolean restored) {
    if (quietWaitMillis == null) {
      tickMillis = MAX_TICK_MILLIS;
      ticksUntilQuiet = Long.MAX_VALUE;
    } else {
      tickMillis = Math.min(MAX_TICK_MILLIS, quietWaitMillis / 10);
      ticksUntilQuiet =
          (long) (SHARE_OF_WAIT_SPENT_LISTENING * (double) quietWaitMillis) / tickMillis;
    }
    horizon = restored ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  /** Returns how long after each {@link #tick} the next is due. */
  public long tickMillis() {
    return tickMillis;
  }

  public void onEvent(long timestamp) {
    highestTimestamp = Math.max(highestTimestamp, timestamp);
    silentTicks = 0;
    asleep = false;
  }

  public void onWatermark(long received) {
    if (received == Long.MAX_VALUE) {
      ended = true;
    } else {
      watermark = Math.max(watermark, received);
      falselyEnded = false;
      asleep = false;
    }
  }

  /**
   * Takes a final watermark after which events may still come. It counts as idleness until the next
   * event or watermark.
   *
   * @param releaseEvents whether to vouch for the events so far, as an input that has ended does
   */
  public void onFalseEnd(boolean releaseEvents) {
    falselyEnded = true;
    asleep = true;
    if (releaseEvents) {
      released = highestTimestamp;
    }
  }

  /** Tells whether events have come after a false end, and no watermark with them. */
  public boolean hasWokenFromFalseEnd() {
    return falselyEnded && isActive();
  }

  /**
   * Tells whether the input has had no watermark at all, or none since it woke from a false end.
   */
  public boolean lacksWatermarks() {
    return watermark() == Long.MIN_VALUE || hasWokenFromFalseEnd();
  }

  public void onIdleness(boolean isIdle) {
    idle = isIdle;
  }

  /**
   * Counts time by ticks, so that time spent blocked is not taken for silence, and acts on the
   * board.
   *
   * @param listening whether the router could have taken events, which back pressure prevents
   */
  public void tick(boolean listening, View view) {
    if (listening) {
      silentTicks++;
    }
    if (!isActive()) {
      watermark = Math.max(watermark, view.leadWatermark());
      if (isQuiet() && !view.anyActive()) {
        watermark = Math.max(watermark, view.highestRestored());
      }
      watermark = Math.min(watermark, Long.MAX_VALUE - 1);
    }
    if (view.allShardsReported()) {
      horizon = view.horizon();
    }
  }

  /** Returns the watermark that decides lateness. */
  public long watermark() {
    return ended ? Long.MAX_VALUE : watermark;
  }

  /** Returns the highest watermark that the shards can take at once, as last heard. */
  public long horizon() {
    return horizon;
  }

  /** Returns the watermark that may be sent now. */
  public long toSend() {
    return Math.min(watermark(), horizon);
  }

  /** Tells whether the router waits for news from the board. */
  public boolean isWaiting() {
    return ticksUntilQuiet != Long.MAX_VALUE || idle || asleep || horizon < Long.MAX_VALUE;
  }

  public Report report(int input, int subtask, int parallelism) {
    long vouched = ended || isQuiet() ? highestTimestamp : asleep ? released : Long.MIN_VALUE;
    long offered = Math.max(watermark, vouched);
    return new Report.OfRouter(input, subtask, parallelism, isActive(), offered);
  }

  private boolean isActive() {
    return !idle && !asleep && !ended && !isQuiet();
  }

  private boolean isQuiet() {
    return silentTicks >= ticksUntilQuiet;
  }
}
