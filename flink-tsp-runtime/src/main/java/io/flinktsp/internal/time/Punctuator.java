package io.flinktsp.internal.time;

import java.util.function.LongSupplier;

/**
 * Timestamps and watermarks for arrival order, from a router's own clock. For one thread.
 *
 * <p>A watermark is due when half the latency target has passed, or when so many events have come
 * that taking and running them lasts about as long as the target. That number is learnt from how
 * long the last batch held the router up.
 */
public final class Punctuator {
  private static final long FIRST_LIMIT = 64;

  private final long targetMillis;
  private final LongSupplier clockMillis;
  private long watermark = Long.MIN_VALUE;
  private long lastStamp = Long.MIN_VALUE;
  private long limit = FIRST_LIMIT;
  private long count;
  private long batchStartMillis;

  public Punctuator(long targetMillis, LongSupplier clockMillis) {
    this.targetMillis = targetMillis;
    this.clockMillis = clockMillis;
  }

  public long tickMillis() {
    return Math.max(1, targetMillis / 2);
  }

  /** Returns an event's timestamp. These never fall, even if the clock does. */
  public long stamp() {
    long now = clockMillis.getAsLong();
    if (count++ == 0) {
      batchStartMillis = now;
    }
    lastStamp = Math.max(Math.max(lastStamp, watermark + 1), now);
    return lastStamp;
  }

  public boolean isDue() {
    return count >= limit;
  }

  /** Passes a watermark that covers every event so far to {@code send}, which may block. */
  public void punctuate(Sender send) throws Exception {
    watermark = Math.max(Math.max(watermark, lastStamp), clockMillis.getAsLong() - 1);
    send.watermark(watermark);
    if (count > 0) {
      long millis = clockMillis.getAsLong() - batchStartMillis;
      if (millis > targetMillis) {
        limit = Math.max(1, count * targetMillis / millis);
      } else if (isDue() && millis < targetMillis / 2) {
        limit *= 2;
      }
    }
    count = 0;
  }

  /** Sends a watermark. */
  @FunctionalInterface
  public interface Sender {
    void watermark(long timestamp) throws Exception;
  }
}
