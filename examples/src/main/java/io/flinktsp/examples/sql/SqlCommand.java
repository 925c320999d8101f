package io.flinktsp.examples.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.table.api.ValidationException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs SQL scripts in one session, and waits for the end of each job. */
@Command(
    name = "sql",
    sortOptions = false,
    description = "Runs a SQL script, by default a small bank, and waits for its end.")
public final class SqlCommand implements Callable<Integer> {
  private static final String BUNDLED = "bank.sql";

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--file",
      paramLabel = "SCRIPT",
      description = "A script in UTF-8. Several run one after another, in one session.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "Sets an option of Flink or of the library.")
  Map<String, String> settings = new HashMap<>();

  @Override
  public Integer call() throws IOException {
    List<Map.Entry<String, String>> scripts = new ArrayList<>();
    for (Path file : files) {
      scripts.add(Map.entry(file.toString(), read(file)));
    }
    if (scripts.isEmpty()) {
      try (InputStream bundled = requireNonNull(SqlCommand.class.getResourceAsStream(BUNDLED))) {
        scripts.add(Map.entry(BUNDLED, new String(bundled.readAllBytes(), UTF_8)));
      }
    }
    try (ScriptSession session = new ScriptSession(settings, spec.commandLine().getOut())) {
      return run(scripts, session);
    }
  }

  private int run(List<Map.Entry<String, String>> scripts, ScriptSession session) {
    for (Map.Entry<String, String> script : scripts) {
      for (Script.Statement statement : Script.split(script.getValue())) {
        try {
          session.run(statement.text());
        } catch (Exception e) {
          // On several lines, since a mistake in a body comes with a pointer under it.
          PrintWriter err = spec.commandLine().getErr();
          err.printf(
              "error: %s, in the statement at line %d: %s%n",
              script.getKey(), statement.line(), reasonFor(e));
          err.flush();
          return ExitCode.SOFTWARE;
        }
      }
    }
    return ExitCode.OK;
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(file + " is not in UTF-8. Save it in that encoding.", e);
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException(file + " does not exist", e);
    } catch (IOException e) {
      throw new IllegalArgumentException(file + " cannot be read: " + e.getMessage(), e);
    }
  }

  /** Flink wraps a failure many times over, and only the innermost says what happened. */
  private static String reasonFor(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause instanceof ValidationException
        ? String.valueOf(cause.getMessage())
        : cause.toString();
  }
}
