package io.flinktsp.examples.faults;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.StringJoiner;

/** The part of the {@link Reference} that appends to lists, at once and by timers. */
final class SerialLists {
  private static final long ECHO_MILLIS = 7;

  private final List<String> lines;
  private final Map<Long, List<Long>> lists = new HashMap<>();

  /** All have the same delay, so they are due in the order in which they were scheduled. */
  private final Queue<Echo> echoes = new ArrayDeque<>();

  SerialLists(List<String> lines) {
    this.lines = lines;
  }

  void append(long n, long now) {
    echoBefore(now);
    if (n % 97 == 0) {
      lines.add("list " + n + " FAILED null");
    } else if (n % 11 == 0) {
      lines.add("list " + n + " REJECTED null");
    } else {
      StringJoiner seen = new StringJoiner(" ");
      for (long list : Mix.listsOf(n)) {
        seen.add(touch(list, n, Mix.appendsTo(n, list)));
      }
      lines.add("list " + n + " COMMITTED " + seen);
      if (n % 10 == 2) {
        echoes.add(new Echo(now + ECHO_MILLIS, n));
      }
    }
  }

  void finish() {
    echoBefore(Long.MAX_VALUE);
  }

  private void echoBefore(long time) {
    while (!echoes.isEmpty() && echoes.peek().due < time) {
      long parent = echoes.remove().parent;
      lines.add(
          "list " + -parent + " COMMITTED " + touch(Mix.listsOf(parent).get(0), -parent, true));
    }
  }

  private String touch(long list, long value, boolean appends) {
    List<Long> values = lists.computeIfAbsent(list, missing -> new ArrayList<>());
    String held = values.stream().map(String::valueOf).collect(joining(","));
    if (appends) {
      values.add(value);
    }
    return list + (appends ? "+" : ":") + held;
  }

  private record Echo(long due, long parent) {}
}
