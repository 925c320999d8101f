package io.flinktsp.examples.faults;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;

/**
 * Checks from outside that one serial order explains what transactions saw of lists. It knows
 * neither the events nor the order that they should have. Each transaction appends its own number.
 */
final class History {
  /** By list, who appended at each place. */
  private final Map<Long, TreeMap<Integer, Long>> appenders = new HashMap<>();

  /** By committed transaction, those that must come after it. */
  private final Map<Long, List<Long>> successors = new HashMap<>();

  private final List<Sight> sights = new ArrayList<>();

  private History() {}

  /** Throws unless there is such an order, and returns how many transactions it has. */
  static int check(List<String> lines) {
    History history = new History();
    for (String line : lines) {
      String[] words = line.split(" ", -1);
      if (words[0].equals("list") && words[2].equals("COMMITTED")) {
        history.add(Long.parseLong(words[1]), List.of(words).subList(3, words.length));
      }
    }
    history.sights.forEach(history::link);
    history.checkNoCycle();
    return history.successors.size();
  }

  private void add(long transaction, List<String> words) {
    require(successors.put(transaction, new ArrayList<>()) == null, transaction, "committed twice");
    for (String word : words) {
      String[] parts = word.split("[+:,]", 0);
      List<Long> numbers = List.of(parts).stream().map(Long::valueOf).toList();
      Sight sight = new Sight(transaction, numbers.get(0), numbers.subList(1, numbers.size()));
      sights.add(sight);
      TreeMap<Integer, Long> places =
          appenders.computeIfAbsent(sight.list, list -> new TreeMap<>());
      if (word.contains("+")) {
        require(
            places.put(sight.values.size(), transaction) == null,
            transaction,
            "overwrote an append");
      }
    }
  }

  /** A transaction comes after the last append that it saw, and before the first that it missed. */
  private void link(Sight sight) {
    TreeMap<Integer, Long> places = appenders.get(sight.list);
    int size = sight.values.size();
    require(
        sight.values.equals(List.copyOf(places.headMap(size).values())),
        sight.transaction,
        "saw other values than were committed");
    if (size > 0) {
      successors.get(places.get(size - 1)).add(sight.transaction);
    }
    Long next = places.get(size);
    if (next != null && next != sight.transaction) {
      successors.get(sight.transaction).add(next);
    }
  }

  private void checkNoCycle() {
    Map<Long, Integer> waiting = new HashMap<>();
    successors
        .values()
        .forEach(later -> later.forEach(next -> waiting.merge(next, 1, Integer::sum)));
    Queue<Long> free = new ArrayDeque<>(successors.keySet());
    free.removeIf(waiting::containsKey);
    while (!free.isEmpty()) {
      for (long next : successors.get(free.remove())) {
        if (waiting.compute(next, (key, count) -> count == 1 ? null : count - 1) == null) {
          free.add(next);
        }
      }
    }
    waiting.keySet().forEach(stuck -> require(false, stuck, "is in or behind a cycle"));
  }

  private static void require(boolean holds, long transaction, String otherwise) {
    if (!holds) {
      throw new AssertionError("Transaction " + transaction + " " + otherwise);
    }
  }

  private record Sight(long transaction, long list, List<Long> values) {}
}
