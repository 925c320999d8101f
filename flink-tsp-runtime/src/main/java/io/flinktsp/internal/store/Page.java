package io.flinktsp.internal.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A node of a {@link BTree}. What it stands for never changes. Writing it to the state gives it its
 * number and makes it let go of its children, which happens only while no transaction runs.
 */
abstract sealed class Page permits Leaf, Branch {
  /** The number of the root, and of a page that has never been stored. */
  static final long UNNUMBERED = 0;

  /** In a branch, a lower bound of each child. The first is never read. */
  final byte[][] keys;

  /** See {@link KeyHeads}. */
  final long[] heads;

  /** About how long the page is in the state. */
  final long bytes;

  long number;

  /** Whether the state has this very page, though perhaps not these children. */
  boolean stored;

  Page(byte[][] keys, long[] heads, long bytes, long number) {
    this.keys = keys;
    this.heads = heads;
    this.bytes = bytes;
    this.number = number;
  }

  /** Returns a new page with some of this one's entries. */
  abstract Page part(int from, int to, long partsNumber);

  final int size() {
    return heads.length - 1;
  }

  /** Returns about what the page takes on the heap, without its children. */
  final long weight() {
    return 128 + 72L * size() + bytes;
  }

  /** Returns the first place, from {@code first} on, whose key is at least the given one. */
  final int ceiling(byte[] key, int first) {
    int found = KeyHeads.search(heads, keys, first, key);
    return found < 0 ? ~found : found;
  }

  static long lengthOf(byte[][] keys) {
    long length = 0;
    for (byte[] key : keys) {
      length += key.length;
    }
    return length;
  }

  /** Copies an array, with a place to fill at the index or, for -1, without its item there. */
  static <T extends @Nullable Object> T[] resized(T[] array, int at, int change) {
    return shifted(array, Arrays.copyOf(array, array.length + change), array.length, at, change);
  }

  static long[] resized(long[] array, int at, int change) {
    return shifted(array, Arrays.copyOf(array, array.length + change), array.length, at, change);
  }

  static int[] resized(int[] array, int at, int change) {
    return shifted(array, Arrays.copyOf(array, array.length + change), array.length, at, change);
  }

  private static <A> A shifted(A array, A copy, int length, int at, int change) {
    int rest = change > 0 ? at : at + 1;
    System.arraycopy(array, rest, copy, rest + change, length - rest);
    return copy;
  }
}
