package io.flinktsp.benchmarks.sql;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Stream;

/**
 * What the clients of PostgreSQL share. Each batch is one call of a stored procedure, and one
 * commit.
 */
public final class Postgres {
  /** A larger batch saves few round trips, and leaves long chains of versions of hot rows. */
  static final int BATCH_SIZE = 200;

  private Postgres() {}

  public static Connection connect(int port) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:"
            + port
            + "/postgres?user=postgres&reWriteBatchedInserts=true");
  }

  /**
   * Calls {@code run}, which takes one array for each column of the batch and returns the results.
   */
  static long[] run(Connection database, Object... arrays) throws SQLException {
    // The driver keeps a statement that it has seen before prepared on the server.
    try (PreparedStatement call =
        database.prepareStatement("SELECT run(?" + ", ?".repeat(arrays.length - 1) + ")")) {
      for (int at = 0; at < arrays.length; at++) {
        call.setObject(at + 1, arrays[at]);
      }
      try (ResultSet answer = call.executeQuery()) {
        answer.next();
        return Stream.of((Long[]) answer.getArray(1).getArray())
            .mapToLong(result -> result)
            .toArray();
      }
    }
  }
}
