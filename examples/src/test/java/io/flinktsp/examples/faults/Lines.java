package io.flinktsp.examples.faults;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Compares outputs whose lines may come in any order. */
final class Lines {
  private Lines() {}

  /** Throws unless each line occurs as often as is expected. */
  static void requireSame(List<String> expected, List<String> actual, String where) {
    Map<String, Integer> surplus = new HashMap<>();
    actual.forEach(line -> surplus.merge(line, 1, Integer::sum));
    expected.forEach(line -> surplus.merge(line, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    if (!surplus.isEmpty()) {
      throw new AssertionError(
          "In %s, %d lines are too many and %d are too few, such as %s"
              .formatted(
                  where,
                  surplus.values().stream().filter(count -> count > 0).count(),
                  surplus.values().stream().filter(count -> count < 0).count(),
                  surplus.entrySet().stream().limit(10).toList()));
    }
  }
}
