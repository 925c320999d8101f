package io.flinktsp.production;

import static io.flinktsp.production.Payment.deposit;
import static io.flinktsp.production.Payment.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage.Place;
import java.time.Duration;
import org.apache.flink.configuration.CheckpointingOptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Idempotent functions. */
class RetriesITCase {
  private static final Duration DAY = Duration.ofDays(1);

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  @ParameterizedTest(name = "{0}, {1} shards, then {2}")
  @CsvSource({"HEAP, 1, 3", "ROCKSDB, 3, 1"})
  void aRetryGetsTheFirstOutcomeAfterAFailureAndARescale(Backend backend, int before, int after)
      throws Exception {
    Payment declined = transfer("declined", "a", "b", 10);
    Payment fund = deposit("fund", "a", 100);
    try (Feed feed = new Feed(Payment.idempotent(DAY))) {
      String savepoint;
      feed.send(declined, 1).send(fund, 2).send(declined, 3).watermark(3);
      try (Run run = new Run(CLUSTER, Run.setup(backend, before).restarts(2), feed)) {
        run.awaitOutcomes(3);
        run.failOver();
        // This one has run when the job fails, but is in no checkpoint, so it is no duplicate.
        run.stage.arm(Place.SINK, 1);
        feed.send(transfer("replayed", "a", "b", 1), 4).send(fund, 5).watermark(5);
        run.awaitOutcomes(5);
        savepoint = run.job.stopWithSavepoint();
      }
      feed.send(declined, 6).send(transfer("declined", "a", "b", 11), 7);
      feed.send(deposit("audit", "a", 0), 8).send(declined, 2 + DAY.toMillis());
      try (Run run = new Run(CLUSTER, Run.setup(backend, after).from(savepoint), feed)) {
        assertThat(run.finish())
            .containsExactlyInAnyOrder(
                "declined REJECTED overdrawn",
                "fund COMMITTED 100",
                "declined DUPLICATE of REJECTED overdrawn",
                "replayed COMMITTED 1",
                "fund DUPLICATE of COMMITTED 100",
                "declined DUPLICATE of REJECTED overdrawn",
                "declined REJECTED " + Outcome.CONFLICT,
                "audit COMMITTED 99",
                "declined COMMITTED 11");
      }
    }
  }

  /** With a longer retention, an id that is still in the state would count again. */
  @ParameterizedTest(name = "{0}, {1} shards, {2} ids")
  @CsvSource({"HEAP, 1, 70000", "HEAP, 2, 140000", "ROCKSDB, 1, 10000", "ROCKSDB, 2, 10000"})
  void expiredIdsLeaveTheState(Backend backend, int shards, int ids) throws Exception {
    Setup setup =
        Run.setup(backend, shards)
            .set(TspOptions.CACHE_ROWS, 200)
            .set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ofMillis(500));
    String savepoint;
    try (Feed feed = new Feed(Payment.idempotent(Duration.ofMillis(200)))) {
      for (int id = 0; id < ids; id++) {
        feed.send(numbered(id), id);
        if (id % 250 == 249) {
          feed.watermark(id);
        }
      }
      try (Run run =
          new Run(CLUSTER, setup, outcomes -> outcomes.filter(o -> !o.isCommitted()), feed)) {
        run.job.await("all to commit", () -> run.sum("input.pay.committed") == ids);
        savepoint = run.job.stopWithSavepoint();
      }
    }
    try (Feed feed = new Feed(Payment.idempotent(DAY))) {
      for (int i = 0; i < 100; i++) {
        feed.send(numbered(i * ids / 200), ids).send(numbered(ids - 1 - i), ids + 1);
      }
      try (Run run = new Run(CLUSTER, setup.from(savepoint), feed)) {
        run.finish();
        assertThat(run.outcomes())
            .hasSize(200)
            .allMatch(
                o ->
                    o.status()
                        == (o.timestamp() == ids
                            ? Outcome.Status.COMMITTED
                            : Outcome.Status.DUPLICATE));
      }
    }
  }

  private static Payment numbered(int id) {
    return deposit("p" + id, "a" + id % 10, 1);
  }
}
