package io.flinktsp.benchmarks.scale;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.benchmarks.jobs.Child;
import io.flinktsp.benchmarks.jobs.FreshJvm;
import io.flinktsp.benchmarks.jobs.JvmArgument;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code benchmarks/run scale}. */
@Command(
    name = "scale",
    sortOptions = false,
    description =
        "Measures the capacity of 1 to 8 shards, each in a TaskManager process of its own.")
public final class ScaleCommand implements Callable<Integer> {
  private static final String ROW = "%-8s %-13s %13s %6s %9s %12s %13s %7s%n";
  private static final int MOST_SHARDS = 16;

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--case",
      paramLabel = "CASE",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  Set<ScaleCase> cases = new LinkedHashSet<>();

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "Any number of shards. Default: 1, 2, 4 and 8.")
  Set<Integer> shards = new TreeSet<>();

  @Option(
      names = "--pinned",
      description = "Holds each TaskManager to a core of its own, for the rate by the wall clock.")
  boolean pinned;

  @Option(
      names = "--poll-idle",
      description =
          "Keeps idle cores spinning, so that a virtual machine's host does not take them away. Needs chrt.")
  boolean pollIdle;

  @Option(
      names = "--quick",
      description = "Checks that each case runs and is right. Its figures mean little.")
  boolean quick;

  @Option(names = "--json", paramLabel = "FILE", description = "Also writes the figures to a file.")
  @Nullable Path json;

  @Option(
      names = "--jvm-arg",
      parameterConsumer = JvmArgument.class,
      paramLabel = "ARG",
      description = "An argument for each TaskManager's JVM, in which {index} is filled in.")
  List<String> jvmArguments = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    int most =
        pinned ? Math.min(MOST_SHARDS, Runtime.getRuntime().availableProcessors()) : MOST_SHARDS;
    List<Integer> counts =
        shards.isEmpty()
            ? Stream.of(1, 2, 4, 8).filter(count -> count <= most).toList()
            : shards.stream().sorted().toList();
    if (counts.get(0) < 1 || counts.get(counts.size() - 1) > most) {
      throw new ParameterException(
          spec.commandLine(), "--shards must be from 1 to " + most + ", but is " + counts);
    }
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
            ROW,
            "case",
            "system",
            "capacity/s",
            "ratio",
            "hops",
            "CPU µs each",
            "wall clock/s",
            "serial")
        .flush();
    List<Map<String, Object>> reports = new ArrayList<>();
    boolean allMatch = true;
    for (ScaleCase each : cases.isEmpty() ? List.of(ScaleCase.values()) : List.copyOf(cases)) {
      double first = 0;
      for (int count : counts) {
        ScaleRunner.Figures figures = run(each, count);
        first = first == 0 ? figures.capacity() : first;
        allMatch &= figures.matchesSerial();
        reports.add(report(each, count, figures, first, out));
      }
    }
    if (json != null) {
      new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(json.toFile(), reports);
    }
    return allMatch ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  @SuppressWarnings("try") // The polling only has to last.
  private ScaleRunner.Figures run(ScaleCase chosen, int count)
      throws IOException, InterruptedException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                chosen.name(),
                Integer.toString(count),
                Boolean.toString(pinned),
                Boolean.toString(quick)));
    if (quick) {
      arguments.add(FreshJvm.UNTOUCHED_HEAP);
    }
    arguments.addAll(jvmArguments);
    // The serial run of TPC-C holds all that the shards did, once they have ended.
    String heap = chosen == ScaleCase.TPCC && !quick ? 1 + count + "g" : "1g";
    try (Child unused = pollIdle ? IdlePolling.start() : null) {
      return FreshJvm.inTemporaryFolder(
          heap,
          List.of(FreshJvm.UNTOUCHED_HEAP),
          ScaleRunner.class,
          arguments,
          Duration.ofMinutes(30),
          ScaleRunner.Figures.class);
    }
  }

  private Map<String, Object> report(
      ScaleCase chosen, int count, ScaleRunner.Figures figures, double first, PrintWriter out) {
    String system = "tsp-" + count + (count == 1 ? "-shard" : "-shards");
    out.printf(
            ROW,
            chosen,
            system,
            String.format(Locale.ROOT, "%,.0f", figures.capacity()),
            String.format(Locale.ROOT, "%.2f", figures.capacity() / first),
            String.format(Locale.ROOT, "%.1f", figures.hopsPerWatermark()),
            String.format(Locale.ROOT, "%.2f", figures.cpuMicros()),
            String.format(Locale.ROOT, "%,.0f", figures.wallRate()),
            figures.matchesSerial() ? "yes" : "NO")
        .flush();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("case", chosen);
    fields.put("system", system);
    fields.put("eventsPerSecond", figures.capacity());
    fields.put("hopsPerWatermark", figures.hopsPerWatermark());
    fields.put("totalCpuSecondsPerMillionEvents", figures.cpuMicros());
    fields.put("wallClockEventsPerSecond", figures.wallRate());
    fields.put("compilerShare", figures.compilerShare());
    fields.put("pinned", pinned);
    fields.put("pollIdle", pollIdle);
    fields.put("events", figures.events());
    fields.put("matchesSerial", figures.matchesSerial());
    return fields;
  }
}
