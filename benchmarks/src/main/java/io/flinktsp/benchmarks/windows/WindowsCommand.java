package io.flinktsp.benchmarks.windows;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.benchmarks.jobs.FreshJvm;
import io.flinktsp.benchmarks.jobs.JvmArgument;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Compares the library's windows with Flink's own. */
@Command(
    name = "windows",
    sortOptions = false,
    description = "Compares windows with Flink's own on StreamBox-HBM's ten pipelines.")
public final class WindowsCommand implements Callable<Integer> {
  private static final String ROW = "%-13s %-14s %12s %7s %12s %7s%n";
  private static final Duration GRACE = Duration.ofMinutes(5);

  @Spec @Nullable CommandSpec spec;

  @Option(names = "--case", paramLabel = "CASE", description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Pipeline> pipelines = new LinkedHashSet<>();

  @Option(
      names = "--system",
      paramLabel = "SYSTEM",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Engine> engines = new LinkedHashSet<>();

  @Option(names = "--json", paramLabel = "FILE", description = "Writes the figures to a file.")
  @Nullable Path json;

  @Option(names = "--repeats", paramLabel = "N", description = "Timed stretches (default: 3).")
  @Nullable Integer repeats;

  @Option(names = "--warm-up", paramLabel = "SECONDS", description = "Not timed (default: 5).")
  @Nullable Double warmUpSeconds;

  @Option(names = "--seconds", paramLabel = "SECONDS", description = "Of a stretch (default: 1.5).")
  @Nullable Double seconds;

  @Option(names = "--window", paramLabel = "N", description = "Events in one (default: 1000000).")
  @Nullable Integer eventsPerWindow;

  @Option(
      names = "--quick",
      description = "Checks in one JVM that all runs and is right, with figures that mean little.")
  boolean quick;

  @Option(
      names = "--jvm-arg",
      parameterConsumer = JvmArgument.class,
      paramLabel = "ARG",
      description = "An argument for each JVM.")
  List<String> jvmArguments = new ArrayList<>();

  @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A Flink setting for each run.")
  Map<String, String> settings = new LinkedHashMap<>();

  WindowsCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Run> runs = plan();
    if (json != null) {
      require(!Files.isDirectory(json), "--json needs a file, but " + json + " is a folder");
      Path folder = requireNonNull(json.toAbsolutePath().getParent());
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
    }
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    out.printf(ROW, "case", "system", "events/s", "spread", "tsp / system", "right");
    List<Run.Result> results = new ArrayList<>();
    for (List<Run> batch : quick ? List.of(runs) : runs.stream().map(List::of).toList()) {
      for (Run.Result result : runInFreshJvm(batch)) {
        results.add(result);
        print(result, ratioOf(result, results), out);
      }
      writeJson(results);
    }
    for (Engine engine : Engine.values()) {
      results.stream()
          .filter(result -> result.run().engine() == engine)
          .flatMapToDouble(result -> ratioOf(result, results).stream())
          .map(Math::log)
          .average()
          .ifPresent(
              log ->
                  out.printf(
                      Locale.ROOT, "Geometric mean against %s: %.2f%n", engine, Math.exp(log)));
    }
    out.flush();
    if (!results.stream().allMatch(Run.Result::matches)) {
      throw new IllegalStateException("A run's results differ from the reference");
    }
    return ExitCode.OK;
  }

  private List<Run> plan() {
    int window =
        (int) pick("--window", eventsPerWindow, quick ? 20_000 : 1_000_000, 100, 10_000_000);
    int stretches = (int) pick("--repeats", repeats, quick ? 1 : 3, 1, 1_000);
    Duration warmUp = duration(pick("--warm-up", warmUpSeconds, quick ? 0 : 5, 0, 3_600));
    Duration stretch = duration(pick("--seconds", seconds, quick ? 0.05 : 1.5, 0, 3_600));
    List<Run> runs = new ArrayList<>();
    for (Pipeline pipeline : pipelines.isEmpty() ? EnumSet.allOf(Pipeline.class) : pipelines) {
      for (Engine engine : Engine.values()) {
        if (engines.isEmpty() || engines.contains(engine)) {
          runs.add(new Run(pipeline, engine, window, warmUp, stretch, stretches));
        }
      }
    }
    return runs;
  }

  private Run.Result[] runInFreshJvm(List<Run> runs) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("flink-tsp-windows");
    try {
      byte[] serialized = InstantiationUtil.serializeObject(runs.toArray(Run[]::new));
      List<String> arguments = new ArrayList<>();
      arguments.add(Files.write(folder.resolve("runs"), serialized).toString());
      settings.forEach((key, value) -> arguments.addAll(List.of(key, value)));
      Run run = runs.get(0);
      Duration each = run.warmUp().plus(run.stretch().multipliedBy(run.stretches()));
      return new FreshJvm(quick ? "1g" : "3g", jvmArguments, folder)
          .run(
              Runner.class,
              arguments,
              each.multipliedBy(runs.size()).plus(GRACE),
              Run.Result[].class);
    } finally {
      FileUtils.deleteDirectoryQuietly(folder.toFile());
    }
  }

  /** Returns, for a run on Flink's windows, how many times as fast ours were. */
  private static OptionalDouble ratioOf(Run.Result flink, List<Run.Result> all) {
    return all.stream()
        .filter(tsp -> flink.run().engine() != Engine.TSP && tsp.run().engine() == Engine.TSP)
        .filter(tsp -> tsp.run().pipeline() == flink.run().pipeline())
        .mapToDouble(tsp -> tsp.eventsPerSecond() / flink.eventsPerSecond())
        .findFirst();
  }

  private static void print(Run.Result result, OptionalDouble ratio, PrintWriter out) {
    out.printf(
        ROW,
        result.run().pipeline(),
        result.run().engine(),
        String.format(Locale.ROOT, "%,.0f", result.eventsPerSecond()),
        result.rates().size() > 1 ? Math.round(100 * result.spread()) + "%" : "-",
        ratio.isPresent() ? String.format(Locale.ROOT, "%.2f", ratio.getAsDouble()) : "",
        result.matches() ? "yes" : "no");
    out.flush();
  }

  private void writeJson(List<Run.Result> results) throws IOException {
    if (json != null) {
      List<Row> rows = results.stream().map(Row::new).toList();
      new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(json.toFile(), rows);
    }
  }

  private double pick(String option, @Nullable Number given, double usual, int least, int most) {
    double value = given == null ? usual : given.doubleValue();
    require(
        value >= least && value <= most,
        "%s must be from %d to %d, but is %s".formatted(option, least, most, given));
    return value;
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(requireNonNull(spec).commandLine(), message);
    }
  }

  private static Duration duration(double seconds) {
    return Duration.ofNanos(Math.round(seconds * 1e9));
  }

  /** One object of the JSON report. */
  record Row(
      @JsonProperty("case") String pipeline,
      String system,
      long eventsPerSecond,
      boolean matchesSerial,
      double spread,
      List<Long> stretches,
      long windows,
      long checkpoints) {
    Row(Run.Result result) {
      this(
          result.run().pipeline().toString(),
          result.run().engine().toString(),
          Math.round(result.eventsPerSecond()),
          result.matches(),
          Math.round(result.spread() * 1_000) / 1_000.0,
          result.rates().stream().map(Math::round).toList(),
          result.windows(),
          result.checkpoints());
    }
  }
}
