package io.flinktsp.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.internal.sql.RandomBody;
import io.flinktsp.internal.sql.Rig;
import io.flinktsp.internal.sql.Sqlite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(240)
public class RecoveryITCase {
  private static final int EVENTS = 1_500;
  private static final AtomicBoolean FAILED = new AtomicBoolean();
  private static final Queue<Long> STARTS = new ConcurrentLinkedQueue<>();
  private static volatile Path checkpoints;

  @TempDir Path folder;

  /** Passes a number on. Halfway it waits for a checkpoint, and then fails the job once. */
  public static final class FailOnce extends ScalarFunction {
    private boolean started;

    public Long eval(Long number) throws Exception {
      if (!started) {
        started = true;
        STARTS.add(number);
      }
      if (number >= EVENTS / 3 && !FAILED.get()) {
        Thread.sleep(20);
        if (number > EVENTS / 3 + 10 && hasCheckpoint() && !FAILED.getAndSet(true)) {
          throw new IOException("a planned failure");
        }
      }
      return number;
    }

    private static boolean hasCheckpoint() throws IOException {
      // Checkpoints are counted up, and one that is being deleted may vanish under a deeper walk.
      try (Stream<Path> jobs = Files.list(checkpoints);
          Stream<Path> taken = Files.list(jobs.findFirst().orElseThrow())) {
        return taken.anyMatch(each -> Files.exists(each.resolve("_metadata")));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void randomBodiesEqualSqliteThroughAFailure(int shards) throws Exception {
    FAILED.set(false);
    STARTS.clear();
    checkpoints = Files.createDirectory(folder.resolve("checkpoints"));
    SqlSession session =
        new SqlSession(
            folder,
            "execution.checkpointing.interval",
            "100 ms",
            "execution.checkpointing.dir",
            checkpoints.toUri().toString(),
            "state.backend.type",
            shards == 1 ? "rocksdb" : "hashmap",
            "restart-strategy.type",
            "fixed-delay",
            "restart-strategy.fixed-delay.attempts",
            "1",
            "restart-strategy.fixed-delay.delay",
            "10 ms");
    session.tables.createTemporarySystemFunction("fail_once", FailOnce.class);
    List<RandomBody> bodies =
        IntStream.range(0, 3).mapToObj(at -> new RandomBody(1_000 * shards + at, at == 0)).toList();
    session.start(
        """
        CREATE CATALOG c WITH ('type' = 'tsp', 'shards' = '%d', 'workers' = '1');
        USE CATALOG c;
        CREATE TABLE numbers (i BIGINT, ts AS TO_TIMESTAMP_LTZ(fail_once(i), 3), WATERMARK FOR ts AS ts)
          WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence', 'fields.i.start' = '1', 'fields.i.end' = '%d', 'rows-per-second' = '500');
        CREATE TABLE outcomes (i BIGINT, outcome STRING) WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '%s');
        """
            .formatted(shards, EVENTS, session.uriOf("outcomes")));
    Stream.of(RandomBody.tables())
        .forEach(table -> session.tables.executeSql("CREATE TABLE " + table));
    StatementSet job = session.tables.createStatementSet();
    List<String> outcomes = new ArrayList<>();
    for (int at = 0; at < bodies.size(); at++) {
      session.tables.executeSql(
          "CREATE TABLE t%d (%s, i BIGINT, ts TIMESTAMP_LTZ(3)) WITH ('transaction' = %s)"
              .formatted(at, RandomBody.PARAMETERS, Rig.quoted(bodies.get(at).text())));
      job.addInsertSql(
          """
          INSERT INTO t%d SELECT CAST(i * i %% 101 %% 4 AS INT), CAST(i * 7 %% 23 %% 6 AS INT), CAST(i * 31 %% 37 - 12 AS BIGINT),
            CASE WHEN i %% 11 <> 0 THEN 'l' || CAST(i * 5 %% 13 %% 4 AS STRING) END, i, ts FROM numbers WHERE i %% 3 = %<d
          """
              .formatted(at));
      outcomes.add(
          "SELECT i, IF(status = 'COMMITTED', CONCAT('(', IFNULL(CAST(x AS STRING), 'null'), ', ', IFNULL(CAST(y AS STRING), 'null'), ')'), status || ' ' || reason) FROM `t%d$outcomes`"
              .formatted(at));
    }
    job.addInsertSql("INSERT INTO outcomes " + String.join(" UNION ALL ", outcomes))
        .execute()
        .await();

    List<String> expected = new ArrayList<>();
    try (Sqlite sqlite = new Sqlite()) {
      for (int number = 1; number <= EVENTS; number++) {
        expected.add(
            "+I[%d, %s]"
                .formatted(
                    number, sqlite.run(bodies.get(number % 3), RandomBody.arguments(number))));
      }
    }
    assertThat(session.query("SELECT * FROM outcomes"))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(FAILED).isTrue();
    assertThat(STARTS).hasSizeGreaterThan(1);
  }

  @Test
  void aSavepointIsLoadedRunFromReadAndKeptWhenColumnsAreAdded() throws Exception {
    String opening = folder.resolve("opening").toUri().toString();
    load(opening);

    SqlSession first = shop("", "", "DECIMAL(8,2)");
    first.set("execution.state-recovery.path", opening, "execution.checkpointing.interval", "1 h");
    first.source(
        "deposits", "id STRING", ", 'source.monitor-interval' = '100 ms'", "100,d1", "5000,waits");
    String stopped = runUntil(first, 1);
    assertThat(Collecting.rowsOf("outcomes")).containsExactly("+I[d1, COMMITTED, 11.50]");

    String added = "currency STRING NOT NULL, opened DATE, ";
    SqlSession second = shop(added, ", 'default.currency' = '''EUR'''", "DECIMAL(12,3)");
    second.set("execution.state-recovery.path", stopped);
    second.set(
        "execution.checkpointing.interval",
        "1 h",
        "tsp.shards",
        "2",
        "state.backend.type",
        "rocksdb");
    second.source("deposits", "id STRING", ", 'source.monitor-interval' = '100 ms'");
    Files.write(
        folder.resolve("deposits/more.csv"), List.of("6001,d1", "6002,d2", "9000,waits again"));
    var unused = runUntil(second, 3);
    assertThat(Collecting.rowsOf("outcomes"))
        .containsExactly(
            "+I[waits, COMMITTED, 12.50]", "+I[d1, DUPLICATE, 11.50]", "+I[d2, COMMITTED, 13.50]");

    SqlSession reading = shop(added, ", 'default.currency' = '''EUR'''", "DECIMAL(12,3)");
    String hint = "/*+ OPTIONS('path' = '" + stopped + "') */";
    assertThat(reading.query("SELECT * FROM `accounts$savepoint` " + hint))
        .containsExactlyInAnyOrder(
            "+I[x, 1, EUR, null, 11.500, [old]]", "+I[x, 2, EUR, null, 3.000, [b]]");
    assertThat(reading.query("SELECT * FROM `holds$savepoint` " + hint))
        .containsExactly("+I[7, h, 1970-01-01T00:01:30Z]");
    String rewritten = reading.uriOf("rewritten");
    reading.run(
        "INSERT INTO `accounts$savepoint` /*+ OPTIONS('path' = '%s', 'from' = '%s') */ SELECT * FROM `accounts$savepoint` %s WHERE id = 2;"
            .formatted(rewritten, stopped, hint));
    assertThat(
            reading.query(
                "SELECT id FROM `accounts$savepoint` %1$s UNION ALL SELECT id FROM `holds$savepoint` %1$s"
                    .formatted(hint.replace(stopped, rewritten))))
        .containsExactlyInAnyOrder("+I[2]", "+I[7]");

    for (SqlSession unfit :
        List.of(shop(added, "", "DECIMAL(8,2)"), shop("", "", "DECIMAL(8,1)"))) {
      assertThatThrownBy(() -> unfit.query("SELECT * FROM `accounts$savepoint` " + hint))
          .hasStackTraceContaining(
              "A new column needs a default or must take NULL, and a column's type can only widen.");
    }
  }

  /** The savepoint is of format version 2, and was made by {@link #load}. */
  @Test
  void aKeptSavepointIsRunFromAndRead() throws Exception {
    String kept = RecoveryITCase.class.getResource("format-2").toURI().toString();
    SqlSession session = shop("", "", "DECIMAL(8,2)");
    assertThat(
            session.query(
                "SELECT * FROM `holds$savepoint` /*+ OPTIONS('path' = '" + kept + "') */"))
        .containsExactly("+I[7, h, 1970-01-01T00:01:30Z]");

    session.set("execution.state-recovery.path", kept);
    session.source("deposits", "id STRING", "", "100,d1");
    session.run(job());

    assertThat(Collecting.rowsOf("outcomes")).containsExactly("+I[d1, COMMITTED, 11.50]");
  }

  private void load(String opening) throws Exception {
    SqlSession loading = shop("", "", "DECIMAL(8,2)");
    // State that is inlined is named by its path, which a kept savepoint must not have.
    loading.set("execution.checkpointing.data-inline-threshold", "0");
    loading.run(
        """
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO `accounts$savepoint` /*+ OPTIONS('path' = '%1$s') */ VALUES ('x', 1, 10.5, ARRAY['old']), ('x', 2, 3, ARRAY['b']);
          INSERT INTO `holds$savepoint` /*+ OPTIONS('path' = '%1$s') */ VALUES (7, 'h', TO_TIMESTAMP_LTZ(90000, 3));
        END;
        """
            .formatted(opening));
  }

  private SqlSession shop(String moreColumns, String moreOptions, String money) {
    SqlSession session = new SqlSession(folder);
    session.start(
        """
        CREATE CATALOG shop WITH ('type' = 'tsp');
        USE CATALOG shop;
        CREATE TABLE accounts (bank STRING, id INT, %s balance %s, tags ARRAY<STRING>, PRIMARY KEY (bank, id) NOT ENFORCED)
          WITH ('partition-by' = 'bank', 'history' = '1 h', 'index.rich' = 'bank, balance' %s);
        CREATE TABLE holds (id INT PRIMARY KEY NOT ENFORCED, note STRING) WITH ('expiry' = '1 min');
        CREATE TABLE deposit (id STRING, ts TIMESTAMP_LTZ(3)) WITH ('idempotent.id' = ':id', 'idempotent.retention' = '1 d', 'transaction' = '
          UPDATE accounts SET balance = balance + 1 WHERE bank = ''x'' AND balance > 10;
          SELECT MAX(balance) INTO :most FROM accounts WHERE bank = ''x'';
          RETURN :most');
        """
            .formatted(moreColumns, money, moreOptions));
    session.sink("outcomes", "id STRING, status STRING, most DECIMAL(12,2)");
    return session;
  }

  /**
   * Runs the job until so many outcomes have come, and returns the savepoint that it stops with.
   */
  private static String runUntil(SqlSession session, int outcomes) throws Exception {
    JobClient job = session.start(job()).getJobClient().orElseThrow();
    while (Collecting.rowsOf("outcomes").size() < outcomes) {
      assertThat(job.getJobStatus().get().isTerminalState()).isFalse();
      Thread.sleep(20);
    }
    return job.stopWithSavepoint(false, session.uriOf("stopped"), SavepointFormatType.CANONICAL)
        .get();
  }

  private static String job() {
    return """
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO deposit SELECT id, ts FROM deposits;
          INSERT INTO outcomes SELECT id, status, most FROM `deposit$outcomes`;
        END;
        """;
  }
}
