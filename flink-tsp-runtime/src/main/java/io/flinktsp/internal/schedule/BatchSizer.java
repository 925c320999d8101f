package io.flinktsp.internal.schedule;

/**
 * Decides whether optimistic batches pay, and how long they are. A long one spreads the cost of
 * waking the helpers, and a short one has fewer conflicts.
 */
final class BatchSizer {
  /** A cheaper transaction costs about as much to validate as to run. */
  private static final double LEAST_NANOS = 3_000;

  private static final int LEAST_PER_WORKER = 4;
  private static final int MOST_PER_WORKER = 256;

  // Batches shrink if more than the first share has to run again, and grow below the second.
  private static final double MOST_REDONE = 1.0 / 16;
  private static final double FEW_REDONE = 1.0 / 64;

  /** Batches go on until they have lost to the loop this much more often than they have won. */
  private static final int MOST_CREDIT = 8;

  /** The cost of a transaction follows about so many of the last ones. */
  private static final double MEMORY = 16;

  private final int workers;
  private final Backoff trying = new Backoff();
  private int size;
  private int credit = MOST_CREDIT;
  private double loopNanos;

  BatchSizer(int workers) {
    this.workers = workers;
    size = 4 * LEAST_PER_WORKER * workers;
  }

  int size() {
    return size;
  }

  boolean isWorthTrying() {
    return workers > 1 && trying.allows() && loopNanos > LEAST_NANOS;
  }

  /**
   * One pause of the JVM must not make cheap transactions look costly, so the cost rises slowly.
   */
  void countLoop(int transactions, long nanos) {
    double each = Math.min((double) nanos / transactions, 2 * loopNanos + LEAST_NANOS);
    loopNanos += Math.min(1, transactions / MEMORY) * (each - loopNanos);
  }

  void countBatch(int transactions, int redone, long nanos) {
    if (redone > MOST_REDONE * transactions) {
      size = Math.max(LEAST_PER_WORKER * workers, size - size / 4);
    } else if (redone <= FEW_REDONE * transactions) {
      size = Math.min(MOST_PER_WORKER * workers, size + size / 4);
    }
    boolean won = (double) nanos < loopNanos * transactions;
    credit = Math.min(MOST_CREDIT, credit + (won ? 1 : -1));
    if (credit == 0) {
      trying.fail();
      credit = MOST_CREDIT / 2;
    } else if (won && credit == MOST_CREDIT) {
      trying.reset();
    }
  }
}
