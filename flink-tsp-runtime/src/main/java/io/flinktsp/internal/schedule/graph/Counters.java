package io.flinktsp.internal.schedule.graph;

import java.util.concurrent.atomic.AtomicIntegerArray;

/** An atomic number for each worker, each in a cache line of its own. */
final class Counters {
  private static final int SPACING = 32;

  private final AtomicIntegerArray cells;

  Counters(int workers, int initial) {
    cells = new AtomicIntegerArray(SPACING * (workers + 1));
    for (int worker = 0; worker < workers; worker++) {
      cells.setPlain(cellOf(worker), initial);
    }
  }

  int get(int worker) {
    return cells.get(cellOf(worker));
  }

  /** For a number that only one thread uses. */
  int replace(int worker, int value) {
    int old = cells.getPlain(cellOf(worker));
    cells.setPlain(cellOf(worker), value);
    return old;
  }

  boolean compareAndSet(int worker, int expected, int value) {
    return cells.compareAndSet(cellOf(worker), expected, value);
  }

  private static int cellOf(int worker) {
    return SPACING * (worker + 1);
  }
}
