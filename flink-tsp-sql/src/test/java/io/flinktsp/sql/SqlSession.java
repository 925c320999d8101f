package io.flinktsp.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;

/** A user's session on embedded Flink, with a folder for its files. */
final class SqlSession {
  final TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
  private final Path folder;

  /** Takes keys and values in turn, which are set as {@code SET} would. */
  SqlSession(Path folder, String... settings) {
    this.folder = folder;
    Collecting.clear();
    set(
        "table.local-time-zone",
        "UTC",
        "parallelism.default",
        "1",
        "restart-strategy.type",
        "none",
        "rest.bind-address",
        "127.0.0.1");
    set(settings);
  }

  void set(String... settings) {
    for (int at = 0; at < settings.length; at += 2) {
      tables.getConfig().set(settings[at], settings[at + 1]);
    }
  }

  /**
   * Runs statements that each end a line with a semicolon outside any quotes, and returns the last
   * result.
   */
  TableResult start(String script) {
    TableResult last = null;
    String statement = "";
    for (String line : script.lines().toList()) {
      statement += line + "\n";
      boolean isOpen =
          statement.chars().filter(c -> c == '\'').count() % 2 == 1
              || (statement.contains("STATEMENT SET") && !line.endsWith("END;"));
      if (line.endsWith(";") && !isOpen) {
        last = tables.executeSql(statement);
        statement = "";
      }
    }
    assertThat(statement).isBlank();
    return last;
  }

  void run(String script) throws Exception {
    start(script).await();
  }

  List<String> query(String query) throws Exception {
    try (CloseableIterator<Row> rows = tables.executeSql(query).collect()) {
      return CollectionUtil.iteratorToList(rows).stream().map(Row::toString).toList();
    }
  }

  /**
   * Adds a table of CSV lines, whose first column is a time in milliseconds and comes again as
   * {@code ts}.
   */
  void source(String name, String columns, String options, String... lines) throws IOException {
    Path files = Files.createDirectories(folder.resolve(name));
    Files.write(files.resolve("rows.csv"), List.of(lines));
    tables.executeSql(
        """
        CREATE TABLE %s (millis BIGINT, %s, ts AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR ts AS ts - INTERVAL '0.010' SECOND)
        WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s' %s)
        """
            .formatted(name, columns, files.toUri(), options));
  }

  void sink(String name, String columns) {
    tables.executeSql(
        "CREATE TABLE %s (%s) WITH ('connector' = 'collecting')".formatted(name, columns));
  }

  String uriOf(String name) {
    return folder.resolve(name).toUri().toString();
  }
}
