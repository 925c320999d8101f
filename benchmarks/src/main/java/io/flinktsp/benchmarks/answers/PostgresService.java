package io.flinktsp.benchmarks.answers;

import io.flinktsp.benchmarks.sql.Postgres;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A pool of connections, each of which calls a stored procedure and waits for its commit to reach
 * the disk.
 */
final class PostgresService implements Service {
  private static final int CONNECTIONS = 16;
  private static final String SCHEMA =
      """
      CREATE TABLE cards AS SELECT card, 0::bigint AS uses, now() + interval '1000 days' AS expires FROM generate_series(0::bigint, %d) AS card;
      ALTER TABLE cards ADD PRIMARY KEY (card);
      CREATE INDEX ON cards (expires);
      CREATE TABLE receipts (id text PRIMARY KEY, uses bigint);
      CREATE FUNCTION use_card(request text, used bigint) RETURNS bigint LANGUAGE plpgsql AS $$
      DECLARE answer bigint;
      BEGIN
        SELECT uses INTO answer FROM receipts WHERE id = request;
        IF NOT FOUND THEN
          UPDATE cards SET uses = uses + 1 WHERE card = used RETURNING uses INTO answer;
          INSERT INTO receipts VALUES (request, answer);
        END IF;
        RETURN answer;
      END $$;
      ANALYZE cards;
      """
          .formatted(CARDS - 1);

  private final ExecutorService callers = Executors.newFixedThreadPool(CONNECTIONS);
  private final BlockingQueue<PreparedStatement> calls = new ArrayBlockingQueue<>(CONNECTIONS);

  PostgresService(int port) throws SQLException {
    for (int each = 0; each < CONNECTIONS; each++) {
      Connection database = Postgres.connect(port);
      try (Statement setUp = database.createStatement()) {
        setUp.execute((each == 0 ? SCHEMA : "") + "SET synchronous_commit = on");
      }
      calls.add(database.prepareStatement("SELECT use_card(?, ?)"));
    }
  }

  @Override
  public CompletableFuture<Long> use(String id, long card) {
    return CompletableFuture.supplyAsync(() -> call(id, card), callers);
  }

  @Override
  public void close() {
    callers.shutdown();
  }

  private long call(String id, long card) {
    PreparedStatement call = calls.remove();
    try {
      call.setString(1, id);
      call.setLong(2, card);
      try (ResultSet answer = call.executeQuery()) {
        answer.next();
        return answer.getLong(1);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    } finally {
      calls.add(call);
    }
  }
}
