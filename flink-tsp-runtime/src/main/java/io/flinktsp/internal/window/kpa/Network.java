package io.flinktsp.internal.window.kpa;

/** Sorts numbers with vector instructions. Its one implementation is compiled apart. */
interface Network {
  /** Returns how many numbers a vector holds. */
  int lanes();

  /**
   * Sorts each column of a table that lies row by row from {@code offset}. A row is one vector, and
   * the number of rows is a power of two.
   */
  void sortColumns(long[] table, int offset, int rows);
}
