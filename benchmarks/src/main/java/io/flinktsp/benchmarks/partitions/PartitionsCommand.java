package io.flinktsp.benchmarks.partitions;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Measures partitions of several sizes, in one fresh JVM. */
@Command(
    name = "partitions",
    description =
        "Fills, pages through and checkpoints large partitions on RocksDB, in a 512 MB heap.")
public final class PartitionsCommand implements Callable<Integer> {
  private static final List<Long> DEFAULT_ROWS = List.of(100_000L, 1_000_000L, 10_000_000L);
  private static final long MIN_ROWS = 1_000;
  private static final long MAX_ROWS = 1_000_000_000;
  private static final String ROW = "%12s %12s %14s %14s %12s %12s%n";

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description =
          "The size of a partition; repeat it for several. Default: 0.1, 1 and 10 million.")
  List<Long> rows = new ArrayList<>();

  PartitionsCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    CommandLine command = requireNonNull(spec).commandLine();
    List<Long> sizes = rows.isEmpty() ? DEFAULT_ROWS : rows;
    for (long size : sizes) {
      if (size < MIN_ROWS || size > MAX_ROWS) {
        throw new ParameterException(
            command, "--rows must be from %d to %d, but is %d".formatted(MIN_ROWS, MAX_ROWS, size));
      }
    }
    PartitionsRunner.Figures figures =
        PhasedJob.inFreshJvm(PartitionsRunner.class, sizes, PartitionsRunner.Figures.class);
    PrintWriter out = command.getOut();
    out.printf(
        ROW, "rows", "fill ns/row", "next page ns", "any page ns", "median KB", "largest KB");
    for (PartitionsRunner.OfPartition each : figures.partitions()) {
      out.printf(
          ROW,
          String.format(Locale.ROOT, "%,d", each.rows()),
          each.fillNanos(),
          each.nextPageNanos(),
          each.anyPageNanos(),
          each.medianCheckpointBytes() / 1000,
          each.largestCheckpointBytes() / 1000);
    }
    out.printf(
        "The sizes are those of a checkpoint after one write. %d MiB of the heap stay in use.%n",
        figures.liveHeapBytes() >> 20);
    out.flush();
    return ExitCode.OK;
  }
}
