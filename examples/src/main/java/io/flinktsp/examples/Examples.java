package io.flinktsp.examples;

import io.flinktsp.examples.balances.ExportCommand;
import io.flinktsp.examples.balances.LoadCommand;
import io.flinktsp.examples.dataflows.DataflowCommand;
import io.flinktsp.examples.ledger.LedgerCommand;
import io.flinktsp.examples.windows.PipelineCommand;
import io.flinktsp.examples.workloads.WorkloadCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry of {@code examples/run} and of the examples' jar. Each example is a subcommand. */
@Command(
    name = "examples/run",
    description = "Runs an example of flink-tsp.",
    subcommands = {
      LedgerCommand.class,
      LoadCommand.class,
      ExportCommand.class,
      WorkloadCommand.Ledger.class,
      WorkloadCommand.Grep.class,
      WorkloadCommand.Bidding.class,
      WorkloadCommand.Toll.class,
      DataflowCommand.Show.class,
      DataflowCommand.Routing.class,
      DataflowCommand.Seats.class,
      PipelineCommand.Ads.class,
      PipelineCommand.Plugs.class
    })
public final class Examples {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Examples() {}

  /** Exits with 1 if the example fails, and with 2 if its arguments are wrong. */
  public static void main(String[] args) {
    int exitCode = commandLine().execute(args);
    // On a cluster the JVM is Flink's, which has more to do after a job that went well.
    if (exitCode != ExitCode.OK) {
      System.exit(exitCode);
    }
  }

  /** Returns the command line, which reports any failure in one line. */
  public static CommandLine commandLine() {
    return new CommandLine(new Examples())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((e, args) -> reportMisuse(e))
        .setExecutionExceptionHandler((e, command, parsed) -> reportFailure(e, command));
  }

  private static int reportMisuse(ParameterException e) {
    CommandLine command = e.getCommandLine();
    report(command, e.getMessage() + " (see " + command.getCommandSpec().qualifiedName() + " -h)");
    return ExitCode.USAGE;
  }

  private static int reportFailure(Exception e, CommandLine command) {
    // Flink wraps a failure many times over, and only the innermost says what happened, except
    // for a bad setting, whose key is named further out.
    Throwable cause = e;
    while (cause.getCause() != null && !(cause instanceof IllegalArgumentException)) {
      cause = cause.getCause();
    }
    boolean speaksForItself = cause instanceof RuntimeException && cause.getMessage() != null;
    report(command, speaksForItself ? String.valueOf(cause.getMessage()) : cause.toString());
    return ExitCode.SOFTWARE;
  }

  private static void report(CommandLine command, String message) {
    command.getErr().println("error: " + message.replaceAll("\\p{Cc}+", " "));
    command.getErr().flush();
  }
}
