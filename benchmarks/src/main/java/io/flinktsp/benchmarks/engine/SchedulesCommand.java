package io.flinktsp.benchmarks.engine;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.api.TspOptions;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Workload;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Compares the adaptive schedule with the serial loop and with each fixed one. */
@Command(
    name = "schedules",
    description = "Compares the adaptive schedule with each fixed one.",
    sortOptions = false)
public final class SchedulesCommand implements Callable<Integer> {
  private static final String ADAPTIVE = "adaptive";
  private static final Map<String, Configuration> SYSTEMS = systems();
  private static final List<Integer> CORES = List.of(8, 24, 64);

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec spec;

  @Option(names = "--case", paramLabel = "CASE", description = "Any of ${COMPLETION-CANDIDATES}.")
  List<Scenario> cases = List.of(Scenario.values());

  @Option(
      names = "--system",
      paramLabel = "SYSTEM",
      description = "adaptive, serial, or one such as depth-first/chain/lazy.")
  List<String> systems = List.copyOf(SYSTEMS.keySet());

  @Option(names = "--style", description = "operations or procedure. Default: operations.")
  Workload.Style style = Workload.Style.OPERATIONS;

  @Option(
      names = "--cost",
      paramLabel = "MICROS",
      description = "Of a costly operation. Default: 10.")
  double costMicros = Scenario.COSTLY_MICROS;

  @Option(names = "--warm-up", paramLabel = "TURNS", description = "Default: 5.")
  int warmUp = 5;

  @Option(names = "--repeats", paramLabel = "TURNS", description = "Default: 15.")
  int repeats = 15;

  @Option(names = "--json", paramLabel = "FILE", description = "Writes the figures as JSON.")
  @Nullable Path json;

  @Option(
      names = "--bounds",
      description = "Prints what the critical paths allow, and times nothing.")
  boolean bounds;

  @Override
  public Integer call() throws Exception {
    check();
    PrintWriter out = spec.commandLine().getOut();
    if (bounds) {
      printBounds(out);
      return ExitCode.OK;
    }
    Cost cost = Cost.ofMicros(costMicros);
    List<Figure> figures = new ArrayList<>();
    for (Scenario scenario : cases) {
      List<Figure> measured = measure(scenario, scenario.workload(cost));
      print(measured, out);
      figures.addAll(measured);
    }
    printMeans(figures, out);
    if (json != null) {
      new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(json.toFile(), figures);
    }
    return figures.stream().allMatch(Figure::matchesSerial) ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private void check() {
    for (String system : systems) {
      if (!SYSTEMS.containsKey(system)) {
        throw new ParameterException(
            spec.commandLine(), "'%s' is none of %s".formatted(system, SYSTEMS.keySet()));
      }
    }
    if (warmUp < 0 || repeats < 1) {
      throw new ParameterException(
          spec.commandLine(), "--warm-up must be at least 0, and --repeats at least 1");
    }
    if (json != null && !Files.isDirectory(json.toAbsolutePath().resolveSibling("."))) {
      throw new ParameterException(spec.commandLine(), "The folder of " + json + " does not exist");
    }
  }

  /** The systems take short turns on the same events, so that a slow moment hits them alike. */
  private List<Figure> measure(Scenario scenario, Workload<?> workload) throws Exception {
    List<Rig<?>> rigs = new ArrayList<>();
    try {
      for (String system : systems) {
        rigs.add(new Rig<>(workload, style, Scheme.TSP, requireNonNull(SYSTEMS.get(system))));
      }
      double[][] rates = new double[rigs.size()][repeats];
      List<Integer> order = new ArrayList<>(IntStream.range(0, rigs.size()).boxed().toList());
      for (int turn = -warmUp; turn < repeats; turn++) {
        Collections.shuffle(order, new Random(turn));
        for (int system : order) {
          long start = System.nanoTime();
          for (int batch = 0; batch < scenario.batchesPerTurn; batch++) {
            rigs.get(system).runBatch();
          }
          rates[system][Math.max(0, turn)] =
              1e9
                  * scenario.batchesPerTurn
                  * workload.knobs().punctuationInterval()
                  / (double) (System.nanoTime() - start);
        }
      }
      return IntStream.range(0, rigs.size())
          .mapToObj(i -> Figure.of(scenario, systems.get(i), rates[i], rigs.get(i)))
          .toList();
    } finally {
      IOUtils.closeAll(rigs);
    }
  }

  private void printBounds(PrintWriter out) throws Exception {
    out.printf("%-16s %22s %22s%n", "case", "whole at " + CORES, "split at " + CORES);
    for (Scenario scenario : cases) {
      out.printf("%-16s", scenario);
      for (String aborts : List.of("isolated", "eager")) {
        Configuration options =
            new Configuration(requireNonNull(SYSTEMS.get("non-structured/operation/" + aborts)))
                .set(TspOptions.WORKERS, CORES.get(0));
        try (Rig<?> rig =
            new Rig<>(scenario.workload(Cost.NONE, Rig.BATCH), style, Scheme.TSP, options)) {
          for (int batch = 0; batch < 8; batch++) {
            rig.runBatch();
          }
          double parallelism =
              (double) rig.scheduleStatistics().work()
                  / (double) rig.scheduleStatistics().criticalPaths();
          out.print("  ");
          CORES.forEach(cores -> out.printf(Locale.ROOT, "%7.1f", Math.min(cores, parallelism)));
        }
      }
      out.println();
    }
  }

  private static void print(List<Figure> figures, PrintWriter out) {
    double best = figures.stream().mapToDouble(Figure::eventsPerSecond).max().orElseThrow();
    for (Figure figure : figures) {
      out.printf(
          Locale.ROOT,
          "%-16s %-34s %,11.0f/s %5.2f  spread %3.0f%%  %s%s%n",
          figure.scenario,
          figure.system,
          figure.eventsPerSecond,
          figure.eventsPerSecond / best,
          100 * figure.spread,
          figure.matchesSerial ? "" : "WRONG ",
          figure.system.equals(ADAPTIVE)
              ? figure.lastChoice + ", " + figure.choiceChanges + " changes"
              : "");
    }
    out.println();
  }

  private void printMeans(List<Figure> figures, PrintWriter out) {
    for (String system : systems) {
      double logMean =
          figures.stream()
              .filter(figure -> figure.system.equals(system))
              .mapToDouble(figure -> Math.log(figure.eventsPerSecond))
              .average()
              .orElseThrow();
      out.printf(
          Locale.ROOT, "%-16s %-34s %,11.0f/s%n", "geometric mean", system, Math.exp(logMean));
    }
  }

  private static Map<String, Configuration> systems() {
    Map<String, Configuration> systems = new LinkedHashMap<>();
    systems.put(ADAPTIVE, new Configuration());
    systems.put("serial", new Configuration().set(TspOptions.SCHEDULE, TspOptions.Schedule.SERIAL));
    for (TspOptions.Exploration exploration : TspOptions.Exploration.values()) {
      for (TspOptions.Unit unit : TspOptions.Unit.values()) {
        for (TspOptions.Aborts aborts : TspOptions.Aborts.values()) {
          systems.put(
              (exploration + "/" + unit + "/" + aborts).toLowerCase(Locale.ROOT).replace('_', '-'),
              new Configuration()
                  .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
                  .set(TspOptions.GRAPH_EXPLORATION, exploration)
                  .set(TspOptions.GRAPH_UNIT, unit)
                  .set(TspOptions.GRAPH_ABORTS, aborts));
        }
      }
    }
    return systems;
  }

  record Figure(
      @JsonProperty("case") String scenario,
      String system,
      double eventsPerSecond,
      boolean matchesSerial,
      double spread,
      String lastChoice,
      long choiceChanges) {
    static Figure of(Scenario scenario, String system, double[] rates, Rig<?> rig) {
      Arrays.sort(rates);
      double median = (rates[(rates.length - 1) / 2] + rates[rates.length / 2]) / 2;
      return new Figure(
          scenario.toString(),
          system,
          median,
          rig.matchesSerial(),
          (rates[rates.length - 1] - rates[0]) / median,
          rig.scheduleStatistics().choice(),
          rig.scheduleStatistics().changes());
    }
  }
}
