package io.flinktsp.examples.ledger.input;

import java.io.Serializable;
import java.util.Arrays;

/**
 * For each position in the input, a timestamp that no row from there on is below. That makes
 * watermarks which no row can be late for, however the rows are ordered.
 *
 * <p>It keeps one minimum per block of rows. Blocks double as the input grows, so its size is
 * fixed.
 */
final class TimeFloors implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int BLOCKS = 1 << 14;

  private final long[] minima = new long[BLOCKS];
  private int blockBits;

  TimeFloors() {
    Arrays.fill(minima, Long.MAX_VALUE);
  }

  void add(long position, long timestamp) {
    while (position >> blockBits >= BLOCKS) {
      for (int i = 0; i < BLOCKS; i++) {
        minima[i] = i < BLOCKS / 2 ? Math.min(minima[2 * i], minima[2 * i + 1]) : Long.MAX_VALUE;
      }
      blockBits++;
    }
    int block = (int) (position >> blockBits);
    minima[block] = Math.min(minima[block], timestamp);
  }

  /** Lowers each block's minimum to that of all blocks after it. Call it after the last row. */
  void seal() {
    for (int i = BLOCKS - 2; i >= 0; i--) {
      minima[i] = Math.min(minima[i], minima[i + 1]);
    }
  }

  long from(long position) {
    return minima[(int) Math.min(position >> blockBits, BLOCKS - 1)];
  }
}
