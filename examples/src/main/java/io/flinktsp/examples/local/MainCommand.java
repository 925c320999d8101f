package io.flinktsp.examples.local;

import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** A command with subcommands, which reports any failure in one line. */
public abstract class MainCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  protected final CommandLine parser() {
    return new CommandLine(this)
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
