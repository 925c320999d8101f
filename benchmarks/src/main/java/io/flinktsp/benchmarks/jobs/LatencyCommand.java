package io.flinktsp.benchmarks.jobs;

import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.trial.Case;
import io.flinktsp.benchmarks.trial.Contender;
import io.flinktsp.benchmarks.trial.Latencies;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares the latencies of whole jobs at a fixed rate. */
@Command(
    name = "latency",
    sortOptions = false,
    description = "Measures the latency of whole Flink jobs at a fixed rate, by default on cheap.")
public final class LatencyCommand implements Callable<Integer> {
  private static final String ROW = "%-8s %-15s %11s %11s  %-17s %8s %8s %8s %8s %7s%n";
  private static final int MIN_RATE = 1_000;
  private static final int MAX_RATE = 1_000_000_000;
  private static final Set<Contender> DEFAULT_SYSTEMS =
      EnumSet.of(Contender.TSP, Contender.UNSAFE_MAP, Contender.HAND_BATCHED);

  /** Flink's default of 100 ms would be charged to every system that has a network edge. */
  private static final Map<String, String> SETTINGS =
      Map.of("execution.buffer-timeout.interval", "1 ms");

  // Longer than for throughput: one pause of the JIT compiler would decide a short run's tail.
  @Mixin RunOptions options = new RunOptions(6);

  @Option(
      names = "--rate",
      paramLabel = "N",
      description =
          "Events a second (default: half of the slowest system's top rate, measured first).")
  @Nullable Long rate;

  LatencyCommand() {}

  private record Result(Series series, long offeredRate) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    options.require(
        rate == null || (rate >= MIN_RATE && rate <= MAX_RATE),
        "--rate must be from %d to %d, but is %d".formatted(MIN_RATE, MAX_RATE, rate));
    options.check();
    Contest contest = new Contest(options, SETTINGS);
    List<Result> results = new ArrayList<>();
    for (Case ledgerCase : options.cases.isEmpty() ? Set.of(Case.CHEAP) : options.cases) {
      Map<Contender, Contest.Entrant> entrants = entrants(contest, ledgerCase);
      for (Series series :
          contest.run(ledgerCase, List.copyOf(entrants.values()), options.repeats())) {
        results.add(
            new Result(series, Math.round(requireNonNull(entrants.get(series.system())).rate())));
      }
    }
    print(results, options.commandLine().getOut());
    options.writeJson(results.stream().map(LatencyCommand::toJson).toList());
    if (options.charts != null) {
      Charts.drawLatency(results.stream().map(Result::series).toList(), options.charts);
    }
    return contest.finish();
  }

  private Map<Contender, Contest.Entrant> entrants(Contest contest, Case ledgerCase)
      throws InterruptedException {
    Set<Contender> systems = options.systems.isEmpty() ? DEFAULT_SYSTEMS : options.systems;
    Map<Contender, Contest.Entrant> entrants = new LinkedHashMap<>();
    if (rate != null) {
      for (Contender system : systems) {
        List<Integer> all = system.parallelisms();
        entrants.put(system, new Contest.Entrant(system, List.of(all.get(all.size() - 1)), rate));
      }
      return entrants;
    }
    var flatOut = systems.stream().map(Contest.Entrant::flatOut).toList();
    List<Series> tops = contest.run(ledgerCase, flatOut, options.repeats());
    double slowest = tops.stream().mapToDouble(Series::eventsPerSecond).min().orElse(0);
    for (Series top : tops) {
      entrants.put(
          top.system(), new Contest.Entrant(top.system(), List.of(top.parallelism()), slowest / 2));
    }
    return entrants;
  }

  private static void print(List<Result> results, PrintWriter out) {
    out.printf(
        ROW,
        "case",
        "system",
        "offered/s",
        "done/s",
        "latency in ms",
        "p50",
        "p99",
        "p99.9",
        "max",
        "serial");
    for (Result result : results) {
      Latencies latencies = result.series.latencies();
      print(result, "total", latencies.total(), out);
      print(result, "beyond watermark", latencies.beyondWatermark(), out);
    }
    out.flush();
  }

  private static void print(Result result, String kind, Histogram histogram, PrintWriter out) {
    Series series = result.series;
    List<Object> cells = new ArrayList<>(List.of(series.ledgerCase(), series.system()));
    cells.add(String.format(Locale.ROOT, "%,d", result.offeredRate));
    cells.add(String.format(Locale.ROOT, "%,.0f", series.eventsPerSecond()));
    cells.add(kind);
    Latencies.percentilesInMillis(histogram)
        .values()
        .forEach(millis -> cells.add(String.format(Locale.ROOT, "%.2f", millis)));
    cells.add(series.verdict());
    out.printf(ROW, cells.toArray());
  }

  private static Map<String, Object> toJson(Result result) {
    Latencies latencies = result.series.latencies();
    Map<String, Object> fields = result.series.toJson();
    fields.put("offeredEventsPerSecond", result.offeredRate);
    fields.put("samples", latencies.total().getTotalCount());
    fields.put("totalMillis", Latencies.percentilesInMillis(latencies.total()));
    fields.put("beyondWatermarkMillis", Latencies.percentilesInMillis(latencies.beyondWatermark()));
    return fields;
  }
}
