package io.flinktsp.internal.window.kpa;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sorts pairs by signed key on one thread, and equal keys keep their order. It looks only at the
 * bits in which keys differ. If a few digits cover those, it goes from the lowest up. Otherwise it
 * splits by the highest, which leaves wide keys in buckets so small that their other digits are
 * never read.
 */
final class RadixSort {
  private static final int INSERTION_LIMIT = 24;

  /**
   * The counts of this many bits, and the cache lines that they write to, fit the nearest caches.
   */
  private static final int MAX_DIGIT_BITS = 11;

  private static final int MAX_PASSES = 3;

  /** Pairs that fit the cache are split into a bucket each, which leaves insertion little to do. */
  private static final int MAX_SPLIT_BITS = 14;

  /** Counts for each depth of splitting. A split uses up at least one bit. */
  private final int[] @Nullable [] counts = new int[Long.SIZE + 1][];

  /** Sorts the pairs in place, and may overwrite as many at {@code scratch}. */
  void sort(long pairs, long scratch, int size) {
    sort(pairs, scratch, size, pairs, 0);
  }

  /** Sorts what is at {@code from}, and leaves it at {@code result}: there, or at {@code other}. */
  private void sort(long from, long other, int size, long result, int depth) {
    if (size <= INSERTION_LIMIT) {
      insert(from, result, size);
      return;
    }
    long first = Pairs.key(from, 0);
    long min = first;
    long max = first;
    long varying = 0;
    int ascents = 0;
    for (int at = 0; at < size; at++) {
      long key = Pairs.key(from, at);
      min = Math.min(min, key);
      ascents += key >= max ? 1 : 0;
      max = Math.max(max, key);
      varying |= key ^ first;
    }
    if (ascents == size) {
      Pairs.copy(from, result, size);
      return;
    }
    // Keys around a power of two differ in many bits, yet lie close. Packed fields do the reverse.
    long rangeMask = -1L >>> Long.numberOfLeadingZeros(max - min);
    boolean byRange = Long.bitCount(rangeMask) <= Long.bitCount(varying);
    long mask = byRange ? rangeMask : varying;
    int sizeBits = Integer.SIZE - Integer.numberOfLeadingZeros(size);
    int bits = Math.min(MAX_DIGIT_BITS, sizeBits);
    int passes = passes(mask, bits);
    boolean fitsCache = sizeBits <= MAX_SPLIT_BITS;
    if (passes > (fitsCache ? MAX_PASSES - 1 : MAX_PASSES)) {
      int rangeBits = Long.bitCount(rangeMask);
      int splitBits = Math.min(rangeBits, fitsCache ? sizeBits : MAX_DIGIT_BITS);
      int shift = rangeBits - splitBits;
      splitByHighest(from, other, size, result, depth, min, shift, splitBits);
      return;
    }
    while (bits > 1 && passes(mask, bits - 1) == passes) {
      bits--;
    }
    long base = byRange ? min : Long.MIN_VALUE;
    for (; mask != 0; mask = withoutLowestDigit(mask, bits)) {
      scatter(from, other, size, base, Long.numberOfTrailingZeros(mask), bits, counts(depth));
      long sorted = other;
      other = from;
      from = sorted;
    }
    Pairs.copy(from, result, size);
  }

  private void splitByHighest(
      long from, long other, int size, long result, int depth, long min, int shift, int bits) {
    int[] ends = counts(depth);
    scatter(from, other, size, min, shift, bits, ends);
    // One sweep orders all the small buckets between two large ones.
    int swept = 0;
    for (int digit = 0, start = 0; digit < 1 << bits; start = ends[digit++]) {
      int length = ends[digit] - start;
      if (length > INSERTION_LIMIT) {
        insert(Pairs.at(other, swept), Pairs.at(result, swept), start - swept);
        sort(
            Pairs.at(other, start),
            Pairs.at(from, start),
            length,
            Pairs.at(result, start),
            depth + 1);
        swept = ends[digit];
      }
    }
    insert(Pairs.at(other, swept), Pairs.at(result, swept), size - swept);
  }

  /** Moves pairs in the order of one digit, and leaves the end of each digit's bucket in counts. */
  private static void scatter(
      long from, long to, int size, long base, int shift, int bits, int[] counts) {
    int mask = (1 << bits) - 1;
    Arrays.fill(counts, 0, mask + 1, 0);
    for (int at = 0; at < size; at++) {
      counts[(int) ((Pairs.key(from, at) - base) >>> shift) & mask]++;
    }
    for (int digit = 0, start = 0; digit <= mask; digit++) {
      int count = counts[digit];
      counts[digit] = start;
      start += count;
    }
    for (int at = 0; at < size; at++) {
      long key = Pairs.key(from, at);
      Pairs.put(to, counts[(int) ((key - base) >>> shift) & mask]++, key, Pairs.pointer(from, at));
    }
  }

  /** An insertion sort from one place to another, or to the same. */
  private static void insert(long from, long to, int size) {
    for (int next = 0; next < size; next++) {
      long key = Pairs.key(from, next);
      long pointer = Pairs.pointer(from, next);
      int at = next;
      for (; at > 0 && Pairs.key(to, at - 1) > key; at--) {
        Pairs.put(to, at, Pairs.key(to, at - 1), Pairs.pointer(to, at - 1));
      }
      Pairs.put(to, at, key, pointer);
    }
  }

  private static int passes(long mask, int bits) {
    int passes = 0;
    for (; mask != 0; mask = withoutLowestDigit(mask, bits)) {
      passes++;
    }
    return passes;
  }

  private static long withoutLowestDigit(long mask, int bits) {
    return mask & ~(((1L << bits) - 1) << Long.numberOfTrailingZeros(mask));
  }

  private int[] counts(int depth) {
    int[] atDepth = counts[depth];
    if (atDepth == null) {
      atDepth = new int[1 << MAX_SPLIT_BITS];
      counts[depth] = atDepth;
    }
    return atDepth;
  }
}
