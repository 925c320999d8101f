package io.flinktsp.examples.workloads;

import java.util.List;

/** Folds the values that a transaction saw into its result. Their order matters. */
public final class Results {
  /** The weight of the values so far against the next one. */
  public static final int RADIX = 31;

  private Results() {}

  /** Appends a value. The result is never negative. */
  public static long fold(long before, long value) {
    return (before * RADIX + value) & Long.MAX_VALUE;
  }

  static long foldAll(List<Long> values) {
    long result = 0;
    for (long value : values) {
      result = fold(result, value);
    }
    return result;
  }
}
