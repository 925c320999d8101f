package io.flinktsp.benchmarks.engine;

import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.Workloads;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs {@link EngineBenchmark} and prints a table. */
@Command(
    name = "engine",
    showDefaultValues = true,
    description = "Runs the engine under JMH, beside a serial loop and the papers' schemes.")
public final class EngineCommand implements Callable<Integer> {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  @Option(names = "--workload", split = ",", description = "The workloads.")
  List<Workloads> workloads = new ArrayList<>(List.of(Workloads.values()));

  @Option(names = "--style", split = ",", description = "The styles of state access.")
  List<Workload.Style> styles = new ArrayList<>(List.of(Workload.Style.values()));

  @Option(names = "--scheme", split = ",", description = "The schemes.")
  List<Scheme> schemes = new ArrayList<>(List.of(Scheme.values()));

  @Option(names = "--workers", split = ",", description = "The numbers of workers.")
  List<Integer> workers = new ArrayList<>(List.of(CORES));

  @Option(names = "--cost", description = "Microseconds of work in each operation.")
  double costMicros;

  @Option(names = "--iterations", description = "Measured iterations, after as many to warm up.")
  int iterations = 5;

  @Option(names = "--millis", description = "The length of an iteration.")
  int millis = 500;

  @Option(names = "--forks", description = "JVMs for each line of the table.")
  int forks = 1;

  @Option(names = "--breakdown", description = "Samples where the time goes, which costs speed.")
  boolean breakdown;

  @Spec
  @SuppressWarnings("NullAway.Init")
  CommandSpec spec;

  @Override
  public Integer call() throws RunnerException {
    String steps = String.valueOf(Cost.ofMicros(costMicros).steps());
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        "%-17s %-10s %-7s %7s %12s %7s %9s%s%n",
        "workload",
        "style",
        "scheme",
        "workers",
        "k txn/s",
        "spread",
        "bytes/txn",
        breakdown ? "  useful    sync    lock  others" : "");
    for (Workloads workload : workloads) {
      for (Workload.Style style : styles) {
        for (RunResult result : new Runner(options(workload, style, steps).build()).run()) {
          out.println(line(result));
        }
        out.flush();
      }
    }
    return 0;
  }

  private ChainedOptionsBuilder options(Workloads workload, Workload.Style style, String steps) {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(EngineBenchmark.class.getName())
            .param("workload", workload.name())
            .param("style", style.name())
            .param("scheme", schemes.stream().map(Scheme::name).toArray(String[]::new))
            .param("workers", workers.stream().map(String::valueOf).toArray(String[]::new))
            .param("partitions", String.valueOf(Collections.max(workers)))
            .param("steps", steps)
            .forks(forks)
            .jvmArgs("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseTransparentHugePages")
            .warmupIterations(iterations)
            .warmupTime(TimeValue.milliseconds(millis))
            .measurementIterations(iterations)
            .measurementTime(TimeValue.milliseconds(millis))
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    return breakdown
        ? options
            .addProfiler(BreakdownProfiler.class)
            .jvmArgsAppend("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints")
        : options;
  }

  private String line(RunResult result) {
    var rates = result.getPrimaryResult().getStatistics();
    double median = rates.getPercentile(50);
    StringBuilder line =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                "%-17s %-10s %-7s %7s %,12.1f %6.0f%% %9.0f",
                result.getParams().getParam("workload"),
                result.getParams().getParam("style"),
                result.getParams().getParam("scheme"),
                result.getParams().getParam("workers"),
                median / 1000,
                100 * (rates.getMax() - rates.getMin()) / median,
                secondary(result, "gc.alloc.rate.norm")));
    if (breakdown) {
      for (BreakdownProfiler.Part part : BreakdownProfiler.Part.values()) {
        line.append(String.format(Locale.ROOT, " %6.0f%%", secondary(result, part.name())));
      }
    }
    return line.toString();
  }

  private static double secondary(RunResult result, String name) {
    Result<?> secondary = result.getSecondaryResults().get(name);
    return secondary == null ? Double.NaN : secondary.getScore();
  }
}
