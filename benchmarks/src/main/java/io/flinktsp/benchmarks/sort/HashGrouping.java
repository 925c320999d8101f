package io.flinktsp.benchmarks.sort;

import java.util.Arrays;

/** Groups with an open-addressing table that is allocated once, and a linked list for each key. */
final class HashGrouping {
  private static final int NONE = -1;

  private final int bits;
  private final long[] keys;
  private final int[] firsts;
  private final int[] next;
  private final int[] usedCells;

  HashGrouping(int pairs) {
    bits = Integer.SIZE + 1 - Integer.numberOfLeadingZeros(pairs - 1);
    keys = new long[1 << bits];
    firsts = new int[1 << bits];
    next = new int[pairs];
    usedCells = new int[pairs];
    Arrays.fill(firsts, NONE);
  }

  long digest(long[] input, int start, int pairs) {
    int groups = 0;
    for (int i = pairs - 1; i >= 0; i--) {
      long key = input[start + i];
      int cell = (int) ((key * 0x9E37_79B9_7F4A_7C15L) >>> (Long.SIZE - bits));
      while (firsts[cell] != NONE && keys[cell] != key) {
        cell = (cell + 1) & (keys.length - 1);
      }
      if (firsts[cell] == NONE) {
        keys[cell] = key;
        usedCells[groups++] = cell;
      }
      next[i] = firsts[cell];
      firsts[cell] = i;
    }
    long sum = 0;
    for (int group = 0; group < groups; group++) {
      int cell = usedCells[group];
      long digest = keys[cell];
      for (int i = firsts[cell]; i != NONE; i = next[i]) {
        digest = SortBenchmark.fold(digest, i);
      }
      firsts[cell] = NONE;
      sum += digest;
    }
    return sum;
  }
}
