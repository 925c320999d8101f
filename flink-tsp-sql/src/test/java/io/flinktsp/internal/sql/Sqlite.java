package io.flinktsp.internal.sql;

import io.flinktsp.internal.sql.row.SqlRow;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Runs the statements of {@link RandomBody}s on SQLite, one transaction at a time. */
public final class Sqlite implements AutoCloseable {
  private static final Pattern NAME = Pattern.compile(":(\\w+)");

  private final Connection connection;
  private final Map<String, Object> variables = new HashMap<>();
  private long rowCount;

  /** Ends a transaction early. */
  static final class Rejection extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Rejection(String reason) {
      super(reason, null, false, false);
    }
  }

  public Sqlite() throws SQLException {
    connection = DriverManager.getConnection("jdbc:sqlite::memory:");
    for (RandomBody.Shape table : RandomBody.SHAPES) {
      update(
          table
              .columns()
              .replace("STRING", "TEXT")
              .replace(" NOT ENFORCED", "")
              .replaceFirst("^", "CREATE TABLE "));
    }
    connection.setAutoCommit(false);
  }

  /** Returns the outcome as {@link Rig#describe} would. */
  public String run(RandomBody body, Object... arguments) throws SQLException {
    variables.clear();
    IntStream.range(0, arguments.length)
        .forEach(at -> variables.put(RandomBody.NAMES.get(at), arguments[at]));
    rowCount = 0;
    try {
      body.run(this);
      List<Object> result = row("SELECT " + RandomBody.RESULTS);
      // The library tests these at the end of a transaction, and SQLite would after each statement.
      if (row("SELECT 1 FROM items WHERE qty < -20") != null) {
        throw new Rejection("low");
      }
      if (row("SELECT 1 FROM items WHERE label IS NOT NULL GROUP BY label, qty HAVING COUNT(*) > 1")
          != null) {
        throw new Rejection("taken: another row has the value in the unique index 'one'");
      }
      connection.commit();
      return new SqlRow(result.toArray()).toString();
    } catch (Rejection rejection) {
      connection.rollback();
      return "REJECTED " + rejection.getMessage();
    }
  }

  /** Returns all rows of a table, sorted as texts. */
  public List<String> rowsOf(String table) throws SQLException {
    return rows("SELECT * FROM " + table).stream()
        .map(row -> new SqlRow(row.toArray()).toString())
        .sorted()
        .toList();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  boolean holds(String condition) throws SQLException {
    return row("SELECT 1 WHERE " + condition) != null;
  }

  void set(String variable, String query) throws SQLException {
    List<Object> row = row(query);
    variables.put(variable, row == null ? null : row.get(0));
  }

  void update(String statement) throws SQLException {
    try (java.sql.Statement sql = connection.createStatement()) {
      rowCount = sql.executeUpdate(filled(statement));
    }
  }

  private List<Object> row(String query) throws SQLException {
    return rows(query).stream().findFirst().orElse(null);
  }

  private List<List<Object>> rows(String query) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    try (java.sql.Statement sql = connection.createStatement();
        ResultSet found = sql.executeQuery(filled(query))) {
      while (found.next()) {
        List<Object> row = new ArrayList<>();
        for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
          row.add(found.getObject(column));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  private String filled(String statement) {
    return NAME.matcher(statement.replace("ROW_COUNT()", String.valueOf(rowCount)))
        .replaceAll(
            name ->
                variables.get(name.group(1)) instanceof String text
                    ? Rig.quoted(text)
                    : "(" + variables.get(name.group(1)) + ")");
  }
}
