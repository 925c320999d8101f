package io.flinktsp.internal.order;

import java.util.concurrent.atomic.AtomicLong;

/** What the outputs of a wave take on the heap while they wait to be emitted. Workers add to it. */
public final class HeldBytes {
  /** Workers gather so much before they add it, or less of a small budget. */
  private static final long MOST_UNCOUNTED = 16 * 1024;

  private final long budget;
  private final AtomicLong held = new AtomicLong();
  private volatile boolean spent;

  public HeldBytes(long budget) {
    this.budget = budget;
  }

  /** Returns an empty count with the same budget. */
  public HeldBytes another() {
    return new HeldBytes(budget);
  }

  /** Adds the bytes unless they are few, and returns those that it has left to the caller. */
  public long offer(long bytes) {
    if (bytes < Math.min(MOST_UNCOUNTED, budget / 4)) {
      return bytes;
    }
    if (held.addAndGet(bytes) > budget) {
      spent = true;
    }
    return 0;
  }

  /**
   * Tells whether no more transactions may begin. That lasts until the next {@link #take}, so all
   * that wait for one that did not run see it too.
   */
  public boolean isSpent() {
    return spent;
  }

  /** Starts again from nothing, and returns what was held. Call while no transaction runs. */
  public long take() {
    spent = false;
    return held.getAndSet(0);
  }
}
