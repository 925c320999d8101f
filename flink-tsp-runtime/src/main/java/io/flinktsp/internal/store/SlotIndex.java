package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import org.jspecify.annotations.Nullable;

/**
 * Finds a row's slot by its code. Each cell holds a hash beside the slot, so a search needs no row
 * until it has all but certainly found the right one.
 */
final class SlotIndex {
  static final int NONE = -1;

  private static final int MIN_SIZE = 1024;

  /** Open addressing, at most half full. The hash, and below it slot + 1, so that 0 is free. */
  private long[] cells = new long[MIN_SIZE];

  /**
   * Returns the first slot whose code has the same hash, or NONE. Any thread may call this at any
   * time, as the answer is only a hint.
   */
  int hint(long code) {
    long[] cells = this.cells;
    int hash = RowKey.hash(code);
    for (int at = start(hash, cells); ; at = (at + 1) & (cells.length - 1)) {
      long cell = cells[at];
      if ((int) (cell >>> Integer.SIZE) == hash || cell == 0) {
        return (int) cell - 1;
      }
    }
  }

  /** Returns the row's slot, or NONE. */
  int find(Rows rows, long code, @Nullable Object body) {
    int hash = RowKey.hash(code);
    for (int at = start(hash, cells); ; at = (at + 1) & (cells.length - 1)) {
      int slot = (int) cells[at] - 1;
      if (slot == NONE
          || ((int) (cells[at] >>> Integer.SIZE) == hash && rows.hasKey(slot, code, body))) {
        return slot;
      }
    }
  }

  /** Enters the slot that was added last. */
  void enterLast(Rows rows) {
    if (2 * rows.size() > cells.length) {
      rebuild(rows, 2 * cells.length);
    } else {
      enter(rows, rows.size() - 1, cells);
    }
  }

  void rebuild(Rows rows) {
    rebuild(rows, cells.length);
  }

  private void rebuild(Rows rows, int size) {
    long[] fresh = new long[size];
    for (int slot = 0; slot < rows.size(); slot++) {
      enter(rows, slot, fresh);
    }
    cells = fresh;
  }

  private static void enter(Rows rows, int slot, long[] cells) {
    int hash = RowKey.hash(rows.code(slot));
    int at = start(hash, cells);
    while (cells[at] != 0) {
      at = (at + 1) & (cells.length - 1);
    }
    cells[at] = (long) hash << Integer.SIZE | (slot + 1);
  }

  private static int start(int hash, long[] cells) {
    return hash >>> (Integer.numberOfLeadingZeros(cells.length) + 1);
  }
}
