package io.flinktsp.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * One worker's ready transactions. Only that worker adds, and any worker may take. A transaction
 * becomes ready once per wave, so the array never wraps and no cell is written twice.
 */
final class ReadyQueue {
  private final AtomicInteger head = new AtomicInteger();
  private final AtomicInteger tail = new AtomicInteger();
  private int[] positions = {};

  /** Empties the queue while no worker runs. */
  void reset(int capacity) {
    if (positions.length < capacity) {
      positions = new int[capacity];
    }
    head.set(0);
    tail.set(0);
  }

  void add(int position) {
    int at = tail.getPlain();
    positions[at] = position;
    tail.setRelease(at + 1);
  }

  /** Returns the transaction that has waited longest, or {@link Chains#NONE}. */
  int take() {
    for (int at = head.get(); at < tail.getAcquire(); at = head.get()) {
      if (head.compareAndSet(at, at + 1)) {
        return positions[at];
      }
    }
    return Chains.NONE;
  }
}
