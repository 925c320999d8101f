package io.flinktsp.examples.sql;

import io.flinktsp.examples.local.LocalFlink;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.FileUtils;

/**
 * Runs statements on embedded Flink, each to its end. Unless a script says otherwise, jobs take a
 * checkpoint each second, into a folder that lasts as long as the session.
 */
final class ScriptSession implements AutoCloseable {
  /** These two are the client's to run. Flink's table environment does not take them. */
  private static final Pattern SET = Pattern.compile("(?is)SET\\s*'([^']*)'\\s*=\\s*'(.*)'");

  private static final Pattern RESET = Pattern.compile("(?i)RESET\\s*'([^']*)'");
  private static final Pattern STARTS_JOB =
      Pattern.compile("(?i)(INSERT|EXECUTE|CREATE|REPLACE)\\b");
  private static final Pattern USES_SAVEPOINT = Pattern.compile("(?i)\\$savepoint`?\\s*/\\*\\+");

  private final Path checkpoints = Files.createTempDirectory("flink-tsp-sql");
  private final Embedded env;
  private final TableEnvironment tables;
  private final PrintWriter out;

  ScriptSession(Map<String, String> settings, PrintWriter out) throws IOException {
    Map<String, String> own =
        Map.of(
            "parallelism.default",
            "1",
            CheckpointingOptions.CHECKPOINTS_DIRECTORY.key(),
            checkpoints.toUri().toString(),
            "restart-strategy.type",
            "none");
    env =
        new Embedded(
            Configuration.fromMap(
                LocalFlink.environment(own, settings).getConfiguration().toMap()));
    tables = StreamTableEnvironment.create(env);
    this.out = out;
  }

  /** Prints the rows of a statement that has any. */
  void run(String statement) throws Exception {
    Matcher set = SET.matcher(statement);
    Matcher reset = RESET.matcher(statement);
    if (set.matches()) {
      tables.getConfig().set(set.group(1), set.group(2).replace("''", "'"));
    } else if (reset.matches()) {
      tables.getConfig().getConfiguration().removeKey(reset.group(1));
    } else {
      env.reset();
      if (!env.getCheckpointConfig().isCheckpointingEnabled()
          && !USES_SAVEPOINT.matcher(statement).find()) {
        env.enableCheckpointing(1_000);
      }
      TableResult result = tables.executeSql(statement);
      if (STARTS_JOB.matcher(statement).lookingAt()) {
        result.await();
      } else if (result.getResultKind() == ResultKind.SUCCESS_WITH_CONTENT) {
        print(result);
      }
    }
  }

  @Override
  public void close() {
    FileUtils.deleteDirectoryQuietly(checkpoints.toFile());
  }

  private void print(TableResult result) throws Exception {
    try (CloseableIterator<Row> rows = result.collect()) {
      rows.forEachRemaining(out::println);
    }
    out.flush();
  }

  /**
   * Flink copies the session's settings into its environment for each job, where they would outlast
   * a RESET.
   */
  private static final class Embedded extends StreamExecutionEnvironment {
    private final Configuration first;

    Embedded(Configuration first) {
      super(first);
      this.first = first;
    }

    void reset() {
      configuration.keySet().forEach(configuration::removeKey);
      configuration.addAll(first);
    }
  }
}
