package io.flinktsp.internal.window.kpa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Splits a KPA by ranges of its keys: one pass to size the parts, and one to fill them. */
final class Partitioner {
  private Partitioner() {}

  static List<Kpa> split(Kpa kpa, long[] bounds) {
    for (int i = 1; i < bounds.length; i++) {
      if (bounds[i - 1] >= bounds[i]) {
        throw new IllegalArgumentException("The bounds must ascend: " + Arrays.toString(bounds));
      }
    }
    int[] sizes = new int[bounds.length + 1];
    for (int at = 0; at < kpa.size(); at++) {
      sizes[partOf(kpa.key(at), bounds)]++;
    }
    List<Kpa> parts = allocate(kpa, sizes);
    Arrays.fill(sizes, 0);
    for (int at = 0; at < kpa.size(); at++) {
      int part = partOf(kpa.key(at), bounds);
      Pairs.put(parts.get(part).address(), sizes[part]++, kpa.key(at), kpa.pointer(at));
    }
    kpa.reportTraffic(2L * kpa.size());
    parts.forEach(part -> part.reportTraffic(part.size()));
    return parts;
  }

  private static List<Kpa> allocate(Kpa kpa, int[] sizes) {
    List<Kpa> parts = new ArrayList<>(sizes.length);
    try {
      for (int size : sizes) {
        Kpa part = kpa.sibling();
        parts.add(part);
        if (size > 0) {
          part.reserve(size);
          part.inherit(kpa, size);
        }
      }
      return parts;
    } catch (BudgetSpentException e) {
      parts.forEach(Kpa::close);
      throw e;
    }
  }

  private static int partOf(long key, long[] bounds) {
    return Math.abs(Arrays.binarySearch(bounds, key) + 1);
  }
}
