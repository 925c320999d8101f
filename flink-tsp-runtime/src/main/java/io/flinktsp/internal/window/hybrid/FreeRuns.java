package io.flinktsp.internal.window.hybrid;

import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The free parts of a range. The best fit goes first, and neighbours merge. Not thread-safe. */
final class FreeRuns {
  static final long NONE = -1;

  private final NavigableMap<Long, Run> byStart = new TreeMap<>();
  private final NavigableSet<Run> bySize =
      new TreeSet<>(Comparator.comparingLong(Run::bytes).thenComparingLong(Run::start));

  FreeRuns(long bytes) {
    add(new Run(0, bytes));
  }

  /** Returns the start of so many bytes, or {@link #NONE}. */
  long take(long bytes) {
    Run run = bySize.ceiling(new Run(0, bytes));
    if (run == null) {
      return NONE;
    }
    remove(run);
    if (run.bytes > bytes) {
      add(new Run(run.start + bytes, run.bytes - bytes));
    }
    return run.start;
  }

  void give(long start, long bytes) {
    long from = start;
    long to = start + bytes;
    Map.Entry<Long, Run> before = byStart.lowerEntry(start);
    if (before != null && before.getKey() + before.getValue().bytes == start) {
      from = before.getKey();
      remove(before.getValue());
    }
    Run after = byStart.get(to);
    if (after != null) {
      to += after.bytes;
      remove(after);
    }
    add(new Run(from, to - from));
  }

  private void add(Run run) {
    byStart.put(run.start, run);
    bySize.add(run);
  }

  private void remove(Run run) {
    byStart.remove(run.start);
    bySize.remove(run);
  }

  private record Run(long start, long bytes) {}
}
