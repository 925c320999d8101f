package io.flinktsp.internal.store;

import io.flinktsp.internal.key.KeyRange;
import java.util.Arrays;

/**
 * Searches a page without following a pointer to each key. The page has one array of numbers: first
 * how many leading bytes all its keys share, and then each key's <i>head</i>, which holds its next
 * seven bytes and how many are left. Heads sort as the keys do, and tie only for long keys.
 *
 * <p>The keys before {@code first} take no part, since a branch never reads its first one.
 */
final class KeyHeads {
  private static final int HEAD_BYTES = 7;
  private static final int LENGTH_BITS = 4;
  private static final int LENGTH_MASK = (1 << LENGTH_BITS) - 1;

  private KeyHeads() {}

  static long[] of(byte[][] keys, int first) {
    int shared = sharedBy(keys, first);
    long[] heads = new long[1 + keys.length];
    heads[0] = shared;
    for (int at = first; at < keys.length; at++) {
      heads[1 + at] = headOf(keys[at], shared);
    }
    return heads;
  }

  /** Takes the earlier heads, and the keys with a new one among them. */
  static long[] afterInsert(long[] heads, byte[][] keys, int first, int at) {
    int shared = (int) heads[0];
    // A page that grows from nothing would otherwise never learn what its keys share.
    if (Integer.bitCount(keys.length - first) == 1
        || comparePrefix(keys[at], keys[at > first ? at - 1 : at + 1], shared) != 0) {
      return of(keys, first);
    }
    long[] more = new long[heads.length + 1];
    System.arraycopy(heads, 0, more, 0, 1 + at);
    more[1 + at] = headOf(keys[at], shared);
    System.arraycopy(heads, 1 + at, more, 2 + at, keys.length - 1 - at);
    return more;
  }

  static long[] afterRemoval(long[] heads, int at) {
    return Page.resized(heads, 1 + at, -1);
  }

  /** Returns the key's place, or else the complement of the place of the next greater one. */
  static int search(long[] heads, byte[][] keys, int first, byte[] key) {
    int shared = (int) heads[0];
    int size = heads.length - 1;
    int order = shared == 0 || size <= first ? 0 : comparePrefix(key, keys[size - 1], shared);
    if (order != 0) {
      return ~(order < 0 ? first : size);
    }
    long head = headOf(key, shared);
    int from = firstNotBelow(heads, first, head);
    int to = from;
    while (to < size && heads[1 + to] == head) {
      to++;
    }
    if (to == from || (head & LENGTH_MASK) <= HEAD_BYTES) {
      return to == from ? ~from : from;
    }
    return Arrays.binarySearch(keys, from, to, key, KeyRange::compare);
  }

  private static int firstNotBelow(long[] heads, int first, long head) {
    int size = heads.length - 1;
    // A queue is edited at its ends, and most walks begin at one.
    if (size <= first || head <= heads[1 + first]) {
      return first;
    }
    if (head > heads[size]) {
      return size;
    }
    // With no branch to mispredict, all of the array is fetched at once.
    long below = first;
    for (int at = 1 + first; at <= size; at++) {
      below += (heads[at] - head) >>> (Long.SIZE - 1);
    }
    return (int) below;
  }

  /** Short keys fit their heads whole, and then no search has to look at what they share. */
  private static int sharedBy(byte[][] keys, int first) {
    if (keys.length - first < 2) {
      return 0;
    }
    byte[] lowest = keys[first];
    byte[] highest = keys[keys.length - 1];
    return Math.max(lowest.length, highest.length) <= HEAD_BYTES
        ? 0
        : Arrays.mismatch(lowest, highest);
  }

  private static int comparePrefix(byte[] key, byte[] member, int shared) {
    return Arrays.compareUnsigned(key, 0, Math.min(shared, key.length), member, 0, shared);
  }

  private static long headOf(byte[] key, int shared) {
    int left = key.length - shared;
    int taken = Math.min(left, HEAD_BYTES);
    long bytes = 0;
    for (int at = 0; at < taken; at++) {
      bytes = bytes << Byte.SIZE | (key[shared + at] & 0xFF);
    }
    return bytes << (Byte.SIZE * (HEAD_BYTES - taken) + LENGTH_BITS)
        | Math.min(left, HEAD_BYTES + 1);
  }
}
