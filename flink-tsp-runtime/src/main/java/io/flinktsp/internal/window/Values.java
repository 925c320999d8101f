package io.flinktsp.internal.window;

import io.flinktsp.internal.key.RowKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The values of one key, in no order. One instance serves key after key. */
final class Values {
  private static final int SORT_LIMIT = 8;

  private long[] values = {};
  private int size;

  /** Open addressing, at most half full. Holds index + 1, so that 0 is free. */
  private int[] cells = {};

  /** Drops the values, and makes places for so many. */
  void reset(int newSize) {
    size = newSize;
    if (values.length < size) {
      values = new long[Math.max(size, 2 * values.length)];
    }
  }

  void set(int index, long value) {
    values[index] = value;
  }

  long get(int index) {
    return values[index];
  }

  int size() {
    return size;
  }

  /** Returns the value that sorting would put at the index, and leaves none smaller after it. */
  long select(int index) {
    int from = 0;
    int to = size;
    // Sorting takes over from a run of bad pivots.
    for (int rounds = 2 * Integer.SIZE; rounds > 0 && to - from > SORT_LIMIT; rounds--) {
      long pivot = middleOf(values[from], values[(from + to) >>> 1], values[to - 1]);
      int split = moveForward(from, to, pivot);
      if (split == from) {
        // The pivot is the least. Setting its copies aside is what makes progress.
        split = pivot == Long.MAX_VALUE ? to : moveForward(from, to, pivot + 1);
        if (index < split) {
          return pivot;
        }
      }
      if (index < split) {
        to = split;
      } else {
        from = split;
      }
    }
    Arrays.sort(values, from, to);
    return values[index];
  }

  Values keepLargest(int k) {
    if (size > k) {
      select(size - k);
      System.arraycopy(values, size - k, values, 0, k);
      size = k;
    }
    return this;
  }

  Values keepDistinct() {
    int bits = Integer.SIZE + 1 - Integer.numberOfLeadingZeros(size);
    int mask = (1 << bits) - 1;
    if (cells.length <= mask) {
      cells = new int[mask + 1];
    }
    Arrays.fill(cells, 0, mask + 1, 0);
    int kept = 0;
    for (int i = 0; i < size; i++) {
      long value = values[i];
      int cell = RowKey.hash(value) >>> (Integer.SIZE - bits);
      while (cells[cell] != 0 && values[cells[cell] - 1] != value) {
        cell = (cell + 1) & mask;
      }
      if (cells[cell] == 0) {
        values[kept++] = value;
        cells[cell] = kept;
      }
    }
    size = kept;
    return this;
  }

  List<Long> descending() {
    Arrays.sort(values, 0, size);
    List<Long> list = new ArrayList<>(size);
    for (int i = size - 1; i >= 0; i--) {
      list.add(values[i]);
    }
    return list;
  }

  /** Moves the values below the bound to the front, with no branch, and returns where they end. */
  private int moveForward(int from, int to, long bound) {
    int end = from;
    for (int i = from; i < to; i++) {
      long value = values[i];
      values[i] = values[end];
      values[end] = value;
      end += value < bound ? 1 : 0;
    }
    return end;
  }

  private static long middleOf(long a, long b, long c) {
    return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
  }
}
