package io.flinktsp.benchmarks.growth;

import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.jobs.FreshJvm;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Fails if time or memory grows clearly faster than n log n along any {@link Axis}. */
@Command(
    name = "growth",
    description = "Measures CPU time and live heap at one and ten times the size, along each axis.")
public final class GrowthCommand implements Callable<Integer> {
  /** From 10,000 to 100,000, n log n grows 12.5 times. Caches may cost as much again. */
  private static final double MOST_GROWTH = 25;

  /** Below this, a difference of live heaps is noise. */
  private static final long LEAST_HEAP_BYTES = 4 << 20;

  private static final Duration LIMIT = Duration.ofMinutes(10);
  private static final String ROW = "%-21s %-8s %10s %10s %7s %9s %9s %7s  %s%n";

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--axis",
      description = "One of ${COMPLETION-CANDIDATES}; repeat it for several. Default: all.")
  List<Axis> axes = new ArrayList<>();

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description = "hashmap or rocksdb. Default: both.")
  List<String> backends = new ArrayList<>();

  @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A Flink setting for each run.")
  Map<String, String> settings = new LinkedHashMap<>();

  GrowthCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    out.printf(
        ROW,
        "axis",
        "backend",
        "CPU ms, 1x",
        "10x",
        "growth",
        "MiB, 1x",
        "10x",
        "growth",
        "verdict");
    boolean allSound = true;
    for (Axis axis : axes.isEmpty() ? List.of(Axis.values()) : axes) {
      for (String backend : backends.isEmpty() ? List.of("hashmap", "rocksdb") : backends) {
        GrowthRunner.Figures figures = measure(axis, backend);
        boolean sound = isSound(figures);
        allSound &= sound;
        out.printf(
            Locale.ROOT,
            ROW,
            axis,
            backend,
            figures.small().cpuNanos() / 1_000_000,
            figures.large().cpuNanos() / 1_000_000,
            tenths(cpuGrowth(figures)),
            Math.max(0, figures.small().liveHeapBytes()) >> 20,
            Math.max(0, figures.large().liveHeapBytes()) >> 20,
            tenths(heapGrowth(figures)),
            sound ? "ok" : "WORSE THAN N LOG N");
        out.flush();
      }
    }
    return allSound ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  static boolean isSound(GrowthRunner.Figures figures) {
    return cpuGrowth(figures) <= MOST_GROWTH && heapGrowth(figures) <= MOST_GROWTH;
  }

  private GrowthRunner.Figures measure(Axis axis, String backend)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of(axis.name(), "state.backend.type=" + backend));
    settings.forEach((key, value) -> arguments.add(key + "=" + value));
    return FreshJvm.inTemporaryFolder(
        "2g", GrowthRunner.class, arguments, LIMIT, GrowthRunner.Figures.class);
  }

  private static double cpuGrowth(GrowthRunner.Figures figures) {
    return (double) figures.large().cpuNanos() / (double) figures.small().cpuNanos();
  }

  private static double heapGrowth(GrowthRunner.Figures figures) {
    return (double) Math.max(LEAST_HEAP_BYTES, figures.large().liveHeapBytes())
        / (double) Math.max(LEAST_HEAP_BYTES, figures.small().liveHeapBytes());
  }

  private static String tenths(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }
}
