package io.flinktsp.observers;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of expiring rows and pending reads from one job to the next. */
class StoredRowsITCase {
  private static final Table<Long, Long> PLAIN = Table.of("visits", Types.LONG, Types.LONG);
  private static final Table<Long, Long> BRIEF = PLAIN.withExpiry(Duration.ofMillis(10));
  private static final int ROWS_PER_EVENT = 100;
  private static final int REQUESTS = 1;

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 1);

  /** With the frontier moved back, a read counts all rows that are still stored. */
  @ParameterizedTest
  @CsvSource({"HEAP, 2000, 70000", "ROCKSDB, 500, 10000"})
  void expiredRowsLeaveTheState(Setup.Backend backend, int events, long mostLeft) throws Exception {
    Setup setup = Setup.on(backend).set(TspOptions.CACHE_ROWS, 500);
    try (Stage stage = new Stage()) {
      for (long at = 1; at <= events; at++) {
        stage.play(new Cue.Send(0, at, at), new Cue.Watermark(at));
      }
      String savepoint = runAndStop(BRIEF, "count", setup, stage);

      try (Stage later = new Stage()) {
        Setup rewound =
            setup
                .from(savepoint)
                .set(TspOptions.FRONTIER_RESET, 0L)
                .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
        later.play(
            new Cue.Send(REQUESTS + 10, "stored", 1), new Cue.Send(REQUESTS + 10, "live", events));
        later.end();
        try (Job job = start(BRIEF, "count", rewound, later, 10)) {
          job.awaitSuccess();
        }
        List<Reading<Long>> counts = later.<Reading<Long>>values("counts");
        assertThat(counts.get(0).rows()).as("stored").isLessThan(mostLeft);
        assertThat(counts.get(1).rows()).as("live").isEqualTo(11 * ROWS_PER_EVENT);
      }
    }
  }

  @Test
  void aNewLengthHoldsForNewWritesAndExpiryCannotBeTurnedOff() throws Exception {
    try (Stage stage = new Stage()) {
      stage.play(new Cue.Send(0, 1L, 1), new Cue.Watermark(1));
      Setup restored =
          Setup.on(Setup.Backend.HEAP)
              .from(runAndStop(BRIEF, "count", Setup.on(Setup.Backend.HEAP), stage));
      assertThat(failure(PLAIN, "count", restored, stage))
          .contains("Table 'visits' was stored with expiry");

      stage.play(
          new Cue.Send(0, 2L, 2),
          new Cue.Send(REQUESTS, "both", 11),
          new Cue.Send(REQUESTS, "new", 50));
      runToEnd(PLAIN.withExpiry(Duration.ofMillis(100)), "count", restored, stage);
      assertThat(stage.<Reading<Long>>values("counts"))
          .filteredOn(count -> count.request() != null)
          .extracting(Reading::rows)
          .containsExactly(2L * ROWS_PER_EVENT, (long) ROWS_PER_EVENT);
    }
  }

  @Test
  void expiryCannotBeTurnedOnNorAReadDroppedWhileARequestWaits() throws Exception {
    try (Stage stage = new Stage()) {
      stage.play(new Cue.Send(0, 1L, 1), new Cue.Send(REQUESTS, "waits", 5), new Cue.Watermark(1));
      Setup setup = Setup.on(Setup.Backend.ROCKSDB);
      Setup restored = setup.from(runAndStop(PLAIN, "count", setup, stage));

      assertThat(failure(BRIEF, "count", restored, stage))
          .contains("Table 'visits' was stored without expiry");
      assertThat(failure(PLAIN, "other", restored, stage))
          .contains("unanswered requests of read 'count'");
    }
  }

  @Test
  void aReadMayBeDroppedWhileOnlyItsPeriodIsOpen() throws Exception {
    try (Stage stage = new Stage()) {
      stage.play(new Cue.Send(0, 1L, 1), new Cue.Watermark(1));
      Setup setup = Setup.on(Setup.Backend.HEAP);
      String savepoint = runAndStop(PLAIN, "count", setup, stage);

      stage.play(new Cue.Send(REQUESTS, "a", 2));
      runToEnd(PLAIN, "other", setup.from(savepoint), stage);
      assertThat(stage.<Reading<Long>>values("counts"))
          .extracting(Reading::request)
          .containsExactly("a");
    }
  }

  private static String runAndStop(Table<Long, Long> table, String read, Setup setup, Stage stage)
      throws Exception {
    try (Job job = start(table, read, setup, stage, 0)) {
      job.await("the sources to catch up", () -> stage.isRead(2));
      return job.stopWithSavepoint();
    }
  }

  private static void runToEnd(Table<Long, Long> table, String read, Setup setup, Stage stage)
      throws Exception {
    stage.end();
    try (Job job = start(table, read, setup, stage, 0)) {
      job.awaitSuccess();
    }
  }

  private static String failure(Table<Long, Long> table, String read, Setup setup, Stage stage)
      throws Exception {
    try (Job job = start(table, read, setup, stage, 0)) {
      return job.awaitFailure();
    }
  }

  /** Each event writes rows of its own. Sources with other numbers start a script afresh. */
  private static Job start(
      Table<Long, Long> table, String read, Setup setup, Stage stage, int firstSource)
      throws Exception {
    var visit =
        TransactionFunction.named("visit", Types.LONG)
            .preProcess((n, keys) -> keysOf(n).forEach(key -> keys.write(table, key)))
            .procedure((n, tx) -> keysOf(n).forEach(key -> tx.put(table, key, n)));
    ConsistentRead<Long> count =
        ConsistentRead.fold(read, Types.LONG, Long::sum)
            .over(table, (key, value) -> 1L)
            .every(Duration.ofDays(1));
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    TransactionalOperator operator =
        TransactionalOperator.builder("visits")
            .tables(table)
            .input(stage.source(env, firstSource, Types.LONG), visit)
            .requests(stage.source(env, firstSource + REQUESTS, Types.STRING), count)
            .build();
    stage.sink("counts", operator.readings(count));
    return CLUSTER.submit(env);
  }

  private static LongStream keysOf(long event) {
    return LongStream.range(event * ROWS_PER_EVENT, (event + 1) * ROWS_PER_EVENT);
  }
}
