package io.flinktsp.benchmarks;

import io.flinktsp.benchmarks.answers.AnswersCommand;
import io.flinktsp.benchmarks.answers.Responder;
import io.flinktsp.benchmarks.backfill.BackfillCommand;
import io.flinktsp.benchmarks.engine.EngineCommand;
import io.flinktsp.benchmarks.engine.SchedulesCommand;
import io.flinktsp.benchmarks.growth.Axis;
import io.flinktsp.benchmarks.growth.GrowthCommand;
import io.flinktsp.benchmarks.jobs.LatencyCommand;
import io.flinktsp.benchmarks.jobs.LedgerCommand;
import io.flinktsp.benchmarks.partitions.PartitionsCommand;
import io.flinktsp.benchmarks.partitions.TimersCommand;
import io.flinktsp.benchmarks.scale.ScaleCase;
import io.flinktsp.benchmarks.scale.ScaleCommand;
import io.flinktsp.benchmarks.sort.SortCommand;
import io.flinktsp.benchmarks.trial.Case;
import io.flinktsp.benchmarks.trial.Contender;
import io.flinktsp.benchmarks.windows.WindowsCommand;
import io.flinktsp.examples.local.MainCommand;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.TypeConversionException;

/** The entry of {@code benchmarks/run}. Each benchmark is a subcommand. */
@Command(
    name = "benchmarks/run",
    description = "Measures flink-tsp beside its alternatives.",
    subcommands = {
      LedgerCommand.class,
      LedgerCommand.OnLeaderboard.class,
      LedgerCommand.OnTpcc.class,
      LatencyCommand.class,
      AnswersCommand.class,
      ScaleCommand.class,
      EngineCommand.class,
      SchedulesCommand.class,
      BackfillCommand.class,
      GrowthCommand.class,
      PartitionsCommand.class,
      TimersCommand.class,
      WindowsCommand.class,
      SortCommand.class
    })
public final class Benchmarks extends MainCommand {
  private Benchmarks() {}

  /** Exits with 1 if a run fails or has a wrong result, and with 2 if the arguments are wrong. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  /** Returns the command line. */
  public static CommandLine commandLine() {
    return new Benchmarks()
        .parser()
        .registerConverter(Responder.class, name -> named(name, Responder.values()))
        .registerConverter(ScaleCase.class, name -> named(name, ScaleCase.values()))
        .registerConverter(Axis.class, name -> named(name, Axis.values()))
        .registerConverter(Case.class, name -> named(name, Case.values()))
        .registerConverter(Contender.class, name -> named(name, Contender.values()));
  }

  @Override
  protected String describe(Exception failure) {
    return failure.toString();
  }

  private static <T> T named(String name, T[] values) {
    return Arrays.stream(values)
        .filter(value -> value.toString().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "'" + name + "' is none of " + Arrays.toString(values)));
  }
}
