package io.flinktsp.internal.schedule.graph;

import java.util.concurrent.atomic.AtomicIntegerArray;

/** An atomic number for each seat, each in a cache line of its own. */
final class Counters {
  private static final int SPACING = 32;

  private final AtomicIntegerArray cells;

  Counters(int seats, int initial) {
    cells = new AtomicIntegerArray(SPACING * (seats + 1));
    for (int seat = 0; seat < seats; seat++) {
      cells.setPlain(cellOf(seat), initial);
    }
  }

  int get(int seat) {
    return cells.get(cellOf(seat));
  }

  /** For a number that only one thread uses. */
  int replace(int seat, int value) {
    int old = cells.getPlain(cellOf(seat));
    cells.setPlain(cellOf(seat), value);
    return old;
  }

  boolean compareAndSet(int seat, int expected, int value) {
    return cells.compareAndSet(cellOf(seat), expected, value);
  }

  private static int cellOf(int seat) {
    return SPACING * (seat + 1);
  }
}
