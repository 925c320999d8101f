package io.flinktsp.benchmarks.sort;

import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.sort.SortBenchmark.Grouping;
import io.flinktsp.benchmarks.sort.SortBenchmark.Keys;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs {@link SortBenchmark} and prints a table. */
@Command(
    name = "sort",
    showDefaultValues = true,
    description = "Compares the radix sort with hashing under JMH, in ns a pair (and spread).")
public final class SortCommand implements Callable<Integer> {
  private static final int MOST_PAIRS = 1 << 24;

  @Spec @Nullable CommandSpec spec;

  @Option(names = "--pairs", split = ",", description = "The numbers of pairs.")
  List<Integer> sizes = new ArrayList<>(List.of(512, 8_192, 65_536, 1_048_576));

  @Option(names = "--keys", split = ",", description = "What the keys are drawn from.")
  List<Keys> keys = new ArrayList<>(List.of(Keys.values()));

  @Option(names = "--grouping", split = ",", description = "How pairs are grouped.")
  List<Grouping> groupings = new ArrayList<>(List.of(Grouping.values()));

  @Option(names = "--iterations", description = "Measured iterations, after as many to warm up.")
  int iterations = 5;

  @Option(names = "--millis", description = "The length of an iteration.")
  int millis = 200;

  @Override
  public Integer call() throws RunnerException {
    CommandLine command = requireNonNull(spec).commandLine();
    if (iterations < 1 || millis < 1 || sizes.stream().anyMatch(n -> n < 1 || n > MOST_PAIRS)) {
      throw new ParameterException(
          command,
          "--iterations and --millis must be positive, and --pairs from 1 to " + MOST_PAIRS);
    }
    PrintWriter out = command.getOut();
    out.printf("%9s %-8s", "pairs", "keys");
    groupings.forEach(grouping -> out.printf(" %15s", grouping));
    out.println();
    for (int size : sizes) {
      for (Keys kind : keys) {
        out.printf("%9d %-8s", size, kind);
        for (Grouping grouping : groupings) {
          var nanos =
              new Runner(options(size, kind, grouping))
                  .runSingle()
                  .getPrimaryResult()
                  .getStatistics();
          double median = nanos.getPercentile(50);
          double spread = (nanos.getMax() - nanos.getMin()) / median;
          out.printf(Locale.ROOT, " %8.1f (%3.0f%%)", median / size, 100 * spread);
        }
        out.println();
      }
    }
    out.flush();
    return 0;
  }

  private Options options(int size, Keys kind, Grouping grouping) {
    return new OptionsBuilder()
        .include(SortBenchmark.class.getName())
        .param("pairs", String.valueOf(size))
        .param("keys", kind.name())
        .param("grouping", grouping.name())
        .forks(1)
        .jvmArgs("-Xmx4g")
        .warmupIterations(iterations)
        .warmupTime(TimeValue.milliseconds(millis))
        .measurementIterations(iterations)
        .measurementTime(TimeValue.milliseconds(millis))
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT)
        .build();
  }
}
