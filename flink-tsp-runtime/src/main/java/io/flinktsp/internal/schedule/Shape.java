package io.flinktsp.internal.schedule;

import io.flinktsp.internal.order.Wave;

/**
 * What a group of transactions looks like. Work is counted as {@link Wave#workOf} does.
 *
 * @param splittable how many of the transactions could be split
 * @param criticalPath the most work on any path of dependencies
 * @param longestChain the most accesses to one row, which measures the skew
 * @param largestPart the most work that is connected, and so the most that a cycle can merge
 */
record Shape(
    int transactions,
    int splittable,
    int work,
    int criticalPath,
    int longestChain,
    int largestPart) {
  /** Returns how many workers the dependencies can keep busy. */
  double parallelism() {
    return (double) work / criticalPath;
  }
}
