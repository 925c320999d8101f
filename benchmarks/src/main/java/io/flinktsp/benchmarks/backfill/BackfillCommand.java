package io.flinktsp.benchmarks.backfill;

import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.jobs.FreshJvm;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Measures backlogs of several sizes, each in a fresh JVM. */
@Command(
    name = "backfill",
    description = "Fills and drains a backlog of unreleased events on RocksDB, in a 512 MB heap.")
public final class BackfillCommand implements Callable<Integer> {
  private static final List<Long> DEFAULT_EVENTS = List.of(1_000_000L, 10_000_000L);
  private static final long MAX_EVENTS = 1_000_000_000;
  private static final String ROW = "%13s %7s %9s %8s %9s %9s %9s %12s %11s %7s%n";

  /** A run counts as hung after this long, and as much again for each million events. */
  private static final Duration GRACE = Duration.ofMinutes(3);

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "The size of a backlog; repeat it for several. Default: 1 and 10 million.")
  List<Long> events = new ArrayList<>();

  BackfillCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    CommandLine command = requireNonNull(spec).commandLine();
    for (long count : events) {
      if (count < 1 || count > MAX_EVENTS) {
        throw new ParameterException(
            command, "--events must be from 1 to %d, but is %d".formatted(MAX_EVENTS, count));
      }
    }
    PrintWriter out = command.getOut();
    out.printf(
        ROW,
        "events",
        "fill s",
        "ns/event",
        "drain s",
        "ns/event",
        "peak MiB",
        "live MiB",
        "checkpoints",
        "longest ms",
        "serial");
    out.flush();
    boolean allMatch = true;
    for (long count : events.isEmpty() ? DEFAULT_EVENTS : events) {
      Figures figures = run(count);
      print(figures, out);
      allMatch &= figures.matchesSerial();
    }
    return allMatch ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static Figures run(long count) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("flink-tsp-benchmark");
    try {
      return new FreshJvm("512m", List.of(), folder)
          .run(
              BackfillRunner.class,
              List.of(String.valueOf(count)),
              GRACE.multipliedBy(1 + count / 1_000_000),
              Figures.class);
    } catch (IOException e) {
      throw new IOException("the run of %d events failed: %s".formatted(count, e.getMessage()), e);
    } finally {
      FileUtils.deleteDirectoryQuietly(folder.toFile());
    }
  }

  private static void print(Figures figures, PrintWriter out) {
    out.printf(
        ROW,
        String.format(Locale.ROOT, "%,d", figures.events()),
        String.format(Locale.ROOT, "%.1f", figures.fillNanos() / 1e9),
        figures.fillNanos() / figures.events(),
        String.format(Locale.ROOT, "%.1f", figures.drainNanos() / 1e9),
        figures.drainNanos() / figures.events(),
        figures.peakHeapBytes() >> 20,
        figures.filledHeapBytes() >> 20,
        figures.checkpoints(),
        figures.longestCheckpointMillis() > 0 ? figures.longestCheckpointMillis() : "-",
        figures.matchesSerial() ? "equal" : "DIFFERS");
    out.flush();
  }
}
