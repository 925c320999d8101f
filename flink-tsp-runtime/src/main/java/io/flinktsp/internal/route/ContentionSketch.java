package io.flinktsp.internal.route;

import io.flinktsp.internal.key.RowKey;

/**
 * Remembers, for the rows that were used lately, how hot each is and where it was last used. From
 * that it estimates how many hops between shards would have to follow one another.
 */
final class ContentionSketch {
  private static final int CELL_BITS = 13;
  private static final int MAX_HEAT = 1 << 10;
  private static final int ACCESSES_PER_HALVING = 1 << 15;

  // One row per cell. A newcomer wears the heat of the row there down before it takes its place.
  private final long[] codes = new long[1 << CELL_BITS];
  private final short[] heat = new short[1 << CELL_BITS];
  private final short[] lastHome = new short[1 << CELL_BITS];
  private final long[] hopsBefore = new long[1 << CELL_BITS];

  private long longestPath;
  private int accesses;

  /** Returns the most hops on any chain of dependencies among the transactions recorded. */
  long longestPath() {
    return longestPath;
  }

  int heatOf(long code) {
    int cell = cellOf(code);
    return codes[cell] == code ? heat[cell] : 0;
  }

  /** Records a transaction, whose keys are those from {@code from} up to {@code to}. */
  void record(long[] rows, int from, int to, int[] owners, int home) {
    long path = 0;
    for (int key = from; key < to; key++) {
      int cell = cellOf(rows[key]);
      if (owners[key] >= 0 && codes[cell] == rows[key] && heat[cell] > 0) {
        path = Math.max(path, hopsBefore[cell] + hops(lastHome[cell], owners[key], home));
      }
    }
    longestPath = Math.max(longestPath, path);
    for (int key = from; key < to; key++) {
      if (owners[key] >= 0) {
        touch(rows[key], home, path);
      }
    }
    accesses += to - from;
    if (accesses >= ACCESSES_PER_HALVING) {
      accesses = 0;
      for (int cell = 0; cell < heat.length; cell++) {
        heat[cell] = (short) (heat[cell] >> 1);
      }
    }
  }

  private void touch(long code, int home, long path) {
    int cell = cellOf(code);
    if (codes[cell] != code && heat[cell] > 1) {
      heat[cell]--;
      return;
    }
    heat[cell] = (short) (codes[cell] == code ? Math.min(MAX_HEAT, heat[cell] + 1) : 1);
    codes[cell] = code;
    lastHome[cell] = (short) home;
    hopsBefore[cell] = path;
  }

  /** A row goes from one home to the next by way of its owner. */
  private static int hops(int from, int owner, int to) {
    return from == to ? 0 : from == owner || to == owner ? 1 : 2;
  }

  private static int cellOf(long code) {
    return RowKey.hash(code) >>> (Integer.SIZE - CELL_BITS);
  }
}
