package io.flinktsp.benchmarks.partitions;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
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

/** Measures the checkpoints of {@link Reminders}, in a fresh JVM. */
@Command(
    name = "timers",
    description =
        "Checkpoints many pending timers on RocksDB, in a 512 MB heap, and then fires them.")
public final class TimersCommand implements Callable<Integer> {
  private static final long MAX_TIMERS = 1_000_000_000;
  private static final String ROW = "%14s %12s %12s %12s%n";

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--timers",
      paramLabel = "N",
      description = "How many are pending. Default: a million.")
  long timers = 1_000_000;

  TimersCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    CommandLine command = requireNonNull(spec).commandLine();
    if (timers < 1 || timers > MAX_TIMERS) {
      throw new ParameterException(
          command, "--timers must be from 1 to %d, but is %d".formatted(MAX_TIMERS, timers));
    }
    Reminders.Figures figures =
        PhasedJob.inFreshJvm(Reminders.class, List.of(timers), Reminders.Figures.class);
    PrintWriter out = command.getOut();
    out.printf(ROW, "timers", "first KB", "median KB", "largest KB");
    out.printf(
        ROW,
        String.format(Locale.ROOT, "%,d", timers),
        figures.firstCheckpointBytes() / 1000,
        figures.later().medianBytes() / 1000,
        figures.later().largestBytes() / 1000);
    out.println(
        "Each checkpoint but the first follows one more timer. All have then fired once, and in time.");
    out.flush();
    return ExitCode.OK;
  }
}
