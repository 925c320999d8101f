package io.flinktsp.examples.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The part of the {@link Reference} with scans, a sliding window and ranges of partitions. */
final class SerialScans {
  private static final int WINDOW_SIZE = 6;
  private static final int WINDOW_SLIDE = 2;

  private final List<String> lines;
  private final Map<Long, Long> tally = new TreeMap<>();
  private final List<Long> samples = new ArrayList<>();

  /** By box, the letter at each place. */
  private final Map<Integer, TreeMap<Long, Long>> mail = new HashMap<>();

  SerialScans(List<String> lines) {
    this.lines = lines;
  }

  void sample(long n) {
    tally.merge(n % 7, 1L, Long::sum);
    samples.add(n);
    int slid = samples.size() - samples.size() % WINDOW_SLIDE;
    List<Long> shown = samples.subList(Math.max(0, slid - WINDOW_SIZE), slid);
    lines.add("sample " + n + " COMMITTED null");
    lines.add("count " + n + " COMMITTED " + tally.entrySet() + " " + shown);
  }

  void forward(long n) {
    if (n % 19 == 0) {
      lines.add("forward " + n + " REJECTED null");
      return;
    }
    TreeMap<Long, Long> from = mail.computeIfAbsent(Mix.sender(n), box -> new TreeMap<>());
    TreeMap<Long, Long> to = mail.computeIfAbsent(Mix.receiver(n), box -> new TreeMap<>());
    long place = to.isEmpty() ? 0 : to.lastKey();
    for (int moved = 0; moved < 2 && !from.isEmpty(); moved++) {
      to.put(++place, from.pollFirstEntry().getValue());
    }
    to.put(++place, n);
    List<Long> newest = List.copyOf(to.tailMap(place - 100, false).values());
    lines.add(
        "forward %d COMMITTED %d letters, hash %d".formatted(n, newest.size(), newest.hashCode()));
  }
}
