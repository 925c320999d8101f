package io.flinktsp.examples;

import io.flinktsp.examples.balances.ExportCommand;
import io.flinktsp.examples.balances.LoadCommand;
import io.flinktsp.examples.dataflows.DataflowCommand;
import io.flinktsp.examples.ledger.LedgerCommand;
import io.flinktsp.examples.local.MainCommand;
import io.flinktsp.examples.payments.PaymentsCommand;
import io.flinktsp.examples.sql.SqlCommand;
import io.flinktsp.examples.tpcc.TpccCommand;
import io.flinktsp.examples.windows.PipelineCommand;
import io.flinktsp.examples.workloads.WorkloadCommand;
import org.apache.flink.util.ExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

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
      PaymentsCommand.class,
      TpccCommand.class,
      SqlCommand.class,
      DataflowCommand.Show.class,
      DataflowCommand.Routing.class,
      DataflowCommand.Seats.class,
      PipelineCommand.Ads.class,
      PipelineCommand.Plugs.class
    })
public final class Examples extends MainCommand {
  private static final String OUT_OF_MEMORY =
      "out of memory. Give Java more, as in JAVA_OPTS=-Xmx8g, or on a cluster raise taskmanager.memory.process.size";

  private Examples() {}

  /** Exits with 1 if the example fails, and with 2 if its arguments are wrong. */
  public static void main(String[] args) {
    int exitCode;
    try {
      exitCode = commandLine().execute(args);
    } catch (OutOfMemoryError e) {
      // Left uncaught, it would end this thread alone, and Flink's would keep the JVM alive.
      System.err.println("error: " + OUT_OF_MEMORY);
      exitCode = ExitCode.SOFTWARE;
    }
    // On a cluster the JVM is Flink's, which has more to do after a job that went well.
    if (exitCode != ExitCode.OK) {
      System.exit(exitCode);
    }
  }

  /** Returns the command line. */
  public static CommandLine commandLine() {
    return new Examples().parser();
  }

  @Override
  protected String describe(Exception failure) {
    // Flink wraps a failure many times over, and only the innermost says what happened, except
    // for a bad setting, whose key is named further out.
    Throwable cause = failure;
    while (cause.getCause() != null && !(cause instanceof IllegalArgumentException)) {
      cause = cause.getCause();
    }
    if (ExceptionUtils.findThrowable(failure, OutOfMemoryError.class).isPresent()) {
      return OUT_OF_MEMORY;
    }
    boolean speaksForItself = cause instanceof RuntimeException && cause.getMessage() != null;
    return speaksForItself ? String.valueOf(cause.getMessage()) : cause.toString();
  }
}
