package io.flinktsp.internal.order;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/** Sorts indexes by a comparator, which the JDK does only for boxed ones. */
final class MergeSort {
  private MergeSort() {}

  /** Returns the numbers below {@code size} in the comparator's order. */
  static int[] order(int size, IntBinaryOperator comparator) {
    int[] from = new int[size];
    Arrays.setAll(from, index -> index);
    int[] to = new int[size];
    for (int width = 1; width < size; width *= 2) {
      for (int start = 0; start < size; start += 2 * width) {
        int middle = Math.min(start + width, size);
        int end = Math.min(middle + width, size);
        int left = start;
        int right = middle;
        for (int at = start; at < end; at++) {
          boolean takeLeft =
              right == end
                  || (left < middle && comparator.applyAsInt(from[left], from[right]) <= 0);
          to[at] = takeLeft ? from[left++] : from[right++];
        }
      }
      int[] merged = to;
      to = from;
      from = merged;
    }
    return from;
  }
}
