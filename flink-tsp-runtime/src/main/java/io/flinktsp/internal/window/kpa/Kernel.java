package io.flinktsp.internal.window.kpa;

/** Sorts pairs by signed key, on one thread. Equal keys keep their order. */
interface Kernel {
  /** Sorts the pairs in place, and may overwrite as many at {@code scratch}. */
  void sort(long pairs, long scratch, int size);
}
