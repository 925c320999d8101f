package io.flinktsp.benchmarks.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** The SQL files beside this class. */
final class Scripts {
  private Scripts() {}

  static String read(String name) throws IOException {
    try (InputStream script = requireNonNull(Scripts.class.getResourceAsStream(name), name)) {
      return new String(script.readAllBytes(), UTF_8);
    }
  }

  static void execute(Connection database, String sql) throws SQLException {
    try (Statement statement = database.createStatement()) {
      statement.executeUpdate(sql);
    }
  }
}
