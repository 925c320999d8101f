package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import org.jspecify.annotations.Nullable;

/**
 * Finds a row's slot by its code. Each cell holds more of the hash beside the slot, so a search
 * needs no row until it has all but certainly found the right one.
 */
final class SlotIndex {
  static final int NONE = -1;

  private static final int MIN_SIZE = 64;

  /**
   * Open addressing, at most half full. A hash's high bits pick the place. The cell has its other
   * bits, and below them slot + 1, so that 0 is free.
   */
  private int[] cells = new int[MIN_SIZE];

  /**
   * Returns the first slot whose code has the same hash, or NONE. Any thread may call this at any
   * time, as the answer is only a hint.
   */
  int hint(long code) {
    int[] cells = this.cells;
    int mask = cells.length - 1;
    int hash = RowKey.hash(code);
    int rest = hash * cells.length;
    for (int at = start(hash, cells); ; at = (at + 1) & mask) {
      int cell = cells[at];
      if ((cell & ~mask) == rest || cell == 0) {
        return (cell & mask) - 1;
      }
    }
  }

  /** Returns the row's slot, or NONE. */
  int find(Rows rows, long code, @Nullable Object body) {
    int mask = cells.length - 1;
    int hash = RowKey.hash(code);
    int rest = hash * cells.length;
    for (int at = start(hash, cells); ; at = (at + 1) & mask) {
      int slot = (cells[at] & mask) - 1;
      if (slot == NONE || ((cells[at] & ~mask) == rest && rows.hasKey(slot, code, body))) {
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

  /** Starts afresh after slots have gone, with room for about twice as many. */
  void rebuild(Rows rows) {
    long roomy = 8L * Integer.highestOneBit(rows.size());
    rebuild(rows, (int) Math.max(MIN_SIZE, Math.min(cells.length, roomy)));
  }

  private void rebuild(Rows rows, int size) {
    int[] fresh = new int[size];
    for (int slot = 0; slot < rows.size(); slot++) {
      enter(rows, slot, fresh);
    }
    cells = fresh;
  }

  private static void enter(Rows rows, int slot, int[] cells) {
    int hash = RowKey.hash(rows.code(slot));
    int at = start(hash, cells);
    while (cells[at] != 0) {
      at = (at + 1) & (cells.length - 1);
    }
    cells[at] = hash * cells.length | (slot + 1);
  }

  private static int start(int hash, int[] cells) {
    return hash >>> (Integer.numberOfLeadingZeros(cells.length) + 1);
  }
}
