package io.flinktsp.internal.order;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The reads that have not run, in their order. Between the same watermarks, shards may differ. */
final class PendingReads {
  /** With how often each was requested. */
  private final NavigableMap<ReadPoint, Integer> counts = new TreeMap<>();

  private long firstTimestamp = Long.MAX_VALUE;

  /** Every request gets an answer, even under one id, but a period ends only once. */
  void add(ReadPoint point) {
    counts.merge(point, 1, (count, one) -> point.isPeriodic() ? 1 : count + 1);
    firstTimestamp = Math.min(firstTimestamp, point.timestamp());
  }

  boolean isEmpty() {
    return counts.isEmpty();
  }

  /** Returns the greatest long if there is no read. */
  long firstTimestamp() {
    return firstTimestamp;
  }

  ReadPoint takeFirst() {
    ReadPoint first = counts.firstKey();
    counts.computeIfPresent(first, (point, count) -> count == 1 ? null : count - 1);
    firstTimestamp = counts.isEmpty() ? Long.MAX_VALUE : counts.firstKey().timestamp();
    return first;
  }

  List<ReadPoint> toList() {
    List<ReadPoint> all = new ArrayList<>();
    counts.forEach((point, count) -> all.addAll(Collections.nCopies(count, point)));
    return all;
  }
}
