package io.flinktsp.internal.time;

/** How many transactions one watermark should release at most: about a second's work. */
public final class Stride {
  private static final long MIN = 1_000;
  private static final long MAX = 1_000_000;
  private static final long FIRST = 50_000;

  private long transactions = FIRST;

  public long transactions() {
    return transactions;
  }

  /** Learns from how long a watermark's transactions took to run and emit. */
  public void record(long released, long nanos) {
    if (released >= MIN) {
      long perSecond = (long) (1e9 * (double) released / (double) Math.max(1, nanos));
      transactions = Math.max(MIN, Math.min(MAX, perSecond));
    }
  }
}
