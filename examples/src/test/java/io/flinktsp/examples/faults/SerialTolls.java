package io.flinktsp.examples.faults;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What {@link Tolls} must write, by a plain loop. */
final class SerialTolls {
  private final List<String> lines;
  private final long[] rates = {1, 1, 1};
  private final Map<Tolls.Lane, Long> trips =
      new TreeMap<>(Comparator.comparing(Tolls.Lane::road).thenComparing(Tolls.Lane::number));
  private final Map<Integer, List<Long>> cars = new HashMap<>();

  /** By road, the car whose timer is pending. */
  private final Map<Integer, Long> closing = new HashMap<>();

  private long takings;

  SerialTolls(List<String> lines) {
    this.lines = lines;
  }

  void toll(long n, long now) {
    closeBefore(now);
    long rate = rates[(int) (n % 3)];
    rates[(int) (n % 3)] += Tolls.raisesTheRate(n) ? 1 : 0;
    takings += rate;
    List<Long> all = cars.computeIfAbsent(Tolls.roadOf(n), road -> new ArrayList<>());
    all.add(n);
    closing.put(Tolls.roadOf(n), n);
    lines.add(
        "toll %d at %d %d %s %s"
            .formatted(
                n,
                now,
                trips.merge(Tolls.exitOf(n), rate, Long::sum),
                all.subList(Math.max(0, all.size() - 2), all.size()),
                Tolls.readsTheTakings(n) ? takings : ""));
  }

  void inspect(long n, long now) {
    closeBefore(now);
    long sum = trips.values().stream().mapToLong(Long::longValue).sum();
    trips.remove(Tolls.laneOf(n, Tolls.roadOf(n)));
    rates[(int) (n % 3)] = sum % 5;
    lines.add("inspect %d at %d %d %d".formatted(n, now, sum, takings));
  }

  /** The timers change nothing that one of them reads, so their order does not matter. */
  void closeBefore(long now) {
    for (Map.Entry<Integer, Long> timer : Map.copyOf(closing).entrySet()) {
      long due = Mix.timestampOf(timer.getValue()) + Tolls.CLOSING_MILLIS;
      if (due < now) {
        closing.remove(timer.getKey());
        takings += 1_000;
        lines.add(
            "close %d at %d %s"
                .formatted(
                    timer.getValue(),
                    due,
                    trips.entrySet().stream()
                        .filter(row -> row.getKey().road() == timer.getKey())
                        .map(Map.Entry::getValue)
                        .toList()));
      }
    }
  }
}
