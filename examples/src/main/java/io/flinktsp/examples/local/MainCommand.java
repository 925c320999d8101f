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

  protected abstract String describe(Exception failure);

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

  private int reportFailure(Exception e, CommandLine command) {
    report(command, describe(e));
    return ExitCode.SOFTWARE;
  }

  private static void report(CommandLine command, String message) {
    command.getErr().println("error: " + message.replaceAll("\\p{Cc}+", " "));
    command.getErr().flush();
  }
}
