package io.flinktsp.internal.order;

import io.flinktsp.internal.key.RowKey;
import org.jspecify.annotations.Nullable;

/** A hash index over the keys of one transaction that has too many to scan. */
public final class KeyIndex {
  /** Up to this many keys, a scan is faster than building an index. */
  public static final int SCAN_LIMIT = 32;

  private final DeclaredKeys keys;
  private final int from;

  /** Open addressing, at most half full. Holds key + 1, so that 0 is free. */
  private int[] cells = {};

  private int indexedTo;

  public KeyIndex(DeclaredKeys keys, int from) {
    this.keys = keys;
    this.from = from;
  }

  /** Searches the keys before {@code to}, which may grow from call to call. Returns -1 for none. */
  public int find(int to, int table, long code, @Nullable Object body) {
    if (2 * (to - from) > cells.length) {
      cells = new int[4 * Integer.highestOneBit(to - from)];
      indexedTo = from;
    }
    for (; indexedTo < to; indexedTo++) {
      cells[probe(keys.table(indexedTo), keys.code(indexedTo), keys.body(indexedTo))] =
          indexedTo + 1;
    }
    return cells[probe(table, code, body)] - 1;
  }

  private int probe(int table, long code, @Nullable Object body) {
    int at = RowKey.hash(code) >>> (Integer.numberOfLeadingZeros(cells.length) + 1);
    while (cells[at] != 0 && !keys.matches(cells[at] - 1, table, code, body)) {
      at = (at + 1) & (cells.length - 1);
    }
    return at;
  }
}
