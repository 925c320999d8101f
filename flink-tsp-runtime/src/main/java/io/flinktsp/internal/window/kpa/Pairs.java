package io.flinktsp.internal.window.kpa;

/** Pairs of a key and a pointer that lie one after the other from some address. */
final class Pairs {
  static final int BYTES = 2 * Long.BYTES;

  private Pairs() {}

  /** Returns the address of the pair with the given index. */
  static long at(long pairs, int index) {
    return pairs + (long) index * BYTES;
  }

  static long key(long pairs, int index) {
    return OffHeap.getLong(at(pairs, index));
  }

  static long pointer(long pairs, int index) {
    return OffHeap.getLong(at(pairs, index) + Long.BYTES);
  }

  static void put(long pairs, int index, long key, long pointer) {
    OffHeap.putLong(at(pairs, index), key);
    OffHeap.putLong(at(pairs, index) + Long.BYTES, pointer);
  }

  static void copy(long from, long to, int count) {
    if (from != to) {
      OffHeap.copy(from, to, (long) count * BYTES);
    }
  }
}
