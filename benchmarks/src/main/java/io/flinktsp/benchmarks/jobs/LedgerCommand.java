package io.flinktsp.benchmarks.jobs;

import io.flinktsp.benchmarks.trial.Case;
import io.flinktsp.benchmarks.trial.Contender;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Compares the top rates of whole jobs. */
@Command(
    name = "ledger",
    sortOptions = false,
    description = "Compares the throughput of whole Flink jobs on ledgers.")
public sealed class LedgerCommand implements Callable<Integer> {
  private static final String ROW = "%-17s %-15s %12s %7s %13s %9s %7s%n";

  @Mixin RunOptions options = new RunOptions(3);

  LedgerCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    options.check();
    Contest contest = new Contest(options, Map.of());
    List<Series> all = new ArrayList<>();
    for (Case ledgerCase : options.cases.isEmpty() ? usualCases() : options.cases) {
      Collection<Contender> systems =
          options.systems.isEmpty() ? ledgerCase.usualSystems() : options.systems;
      all.addAll(
          contest.run(
              ledgerCase,
              systems.stream().map(Contest.Entrant::flatOut).toList(),
              options.repeats()));
    }
    print(all, options.commandLine().getOut());
    options.writeJson(all.stream().map(Series::toJson).toList());
    if (options.charts != null) {
      Charts.drawThroughput(all, options.charts);
    }
    return contest.finish();
  }

  Set<Case> usualCases() {
    return options.quick
        ? EnumSet.of(Case.CHEAP)
        : EnumSet.range(Case.CHEAP, Case.UNDECLARED_COSTLY);
  }

  static void print(List<Series> all, PrintWriter out) {
    out.printf(ROW, "case", "system", "events/s", "spread", "tsp / system", "heap MiB", "serial");
    for (Series series : all) {
      String ratio =
          all.stream()
              .filter(
                  tsp -> tsp.system() == Contender.TSP && tsp.ledgerCase() == series.ledgerCase())
              .findFirst()
              .map(
                  tsp ->
                      String.format(
                          Locale.ROOT, "%.2f", tsp.eventsPerSecond() / series.eventsPerSecond()))
              .orElse("-");
      out.printf(
          ROW,
          series.ledgerCase(),
          series.system(),
          String.format(Locale.ROOT, "%,.0f", series.eventsPerSecond()),
          series.runs().size() > 1 ? Math.round(100 * series.spread()) + "%" : "-",
          ratio,
          series.liveHeapBytes() >> 20,
          series.verdict());
    }
    out.flush();
  }

  /** The same for S-Store's Leaderboard. */
  @Command(
      name = "leaderboard",
      sortOptions = false,
      description = "Compares the throughput of whole Flink jobs on S-Store's Leaderboard.")
  public static final class OnLeaderboard extends LedgerCommand {
    OnLeaderboard() {}

    @Override
    Set<Case> usualCases() {
      return EnumSet.of(Case.LEADERBOARD);
    }
  }

  /** The same for the supplier that is derived from TPC-C. */
  @Command(
      name = "tpcc",
      sortOptions = false,
      description =
          "Compares a whole Flink job with a plain loop and two databases on TPC-C's five transactions.")
  public static final class OnTpcc extends LedgerCommand {
    OnTpcc() {}

    @Override
    Set<Case> usualCases() {
      return EnumSet.of(Case.TPCC);
    }
  }
}
