package io.flinktsp.examples.ledger;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a run has done, counted from its committed files. Unlike counters in the job, they are exact
 * after a fail-over.
 */
final class Summary {
  private static final int PROBLEMS_SHOWN = 5;
  private static final int BALANCES_SHOWN = 10;
  private static final Set<String> ORDINARY =
      Set.of(OutcomeLine.COMMITTED, OutcomeLine.REJECTED, OutcomeLine.DUPLICATE);

  private final OutputFolder output;
  private final Set<Path> counted = new HashSet<>();
  private final Map<String, Long> byStatus = new LinkedHashMap<>();
  private final List<String> problems = new ArrayList<>();
  private final TreeSet<BalanceLine> firstBalances =
      new TreeSet<>(Comparator.comparing(BalanceLine::account).thenComparing(BalanceLine::asset));
  private long balances;

  Summary(OutputFolder output) {
    this.output = output;
    List.of(OutcomeLine.COMMITTED, OutcomeLine.REJECTED, OutcomeLine.INVALID)
        .forEach(status -> byStatus.put(status, 0L));
  }

  /** Counts the files that were committed since the last call. */
  void update() throws IOException {
    for (Path file : output.outcomes().committedFiles()) {
      if (counted.add(file)) {
        output.outcomes().read(file, this::add);
      }
    }
    for (Path file : output.balances().committedFiles()) {
      if (counted.add(file)) {
        output.balances().read(file, this::add);
      }
    }
  }

  long outcomes() {
    return byStatus.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Returns how many outcomes were neither the rules' doing nor the input's, such as failures. */
  long mishaps() {
    return outcomes() - ORDINARY.stream().mapToLong(this::count).sum() - count(OutcomeLine.INVALID);
  }

  void print(PrintWriter out) {
    String statuses =
        byStatus.keySet().stream()
            .map(status -> Console.number(count(status)) + " " + status)
            .collect(joining(", "));
    out.println(Console.count(outcomes(), "row") + ": " + statuses);
    problems.forEach(problem -> out.println("  " + Console.printable(problem)));
    printRest(out, count(OutcomeLine.INVALID) + mishaps() - problems.size());

    out.println(Console.count(balances, "balance") + (balances == 0 ? "" : ":"));
    int width =
        firstBalances.stream().mapToInt(b -> Console.cell(b.account()).length()).max().orElse(0);
    for (BalanceLine line : firstBalances) {
      String account = Console.cell(line.account());
      String padding = " ".repeat(width - account.length() + 2);
      String amount = Console.cell(line.balance()) + " " + Console.cell(line.asset());
      out.println("  " + account + padding + amount.strip());
    }
    printRest(out, balances - firstBalances.size());
    out.println("Results are in " + output.outcomes().path() + " and " + output.balances().path());
    out.flush();
  }

  private long count(String status) {
    return byStatus.getOrDefault(status, 0L);
  }

  private void add(OutcomeLine line) {
    byStatus.merge(line.status(), 1L, Long::sum);
    if (!ORDINARY.contains(line.status()) && problems.size() < PROBLEMS_SHOWN) {
      problems.add(line.status() + ": " + line.reason());
    }
  }

  private void add(BalanceLine line) {
    balances++;
    firstBalances.add(line);
    if (firstBalances.size() > BALANCES_SHOWN) {
      firstBalances.pollLast();
    }
  }

  private static void printRest(PrintWriter out, long rest) {
    if (rest > 0) {
      out.println("  and " + Console.number(rest) + " more");
    }
  }
}
