package io.flinktsp.production;

import static io.flinktsp.production.Payment.deposit;
import static io.flinktsp.production.Payment.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that are idle, quiet or ended, or that lack timestamps or watermarks. */
class SilentInputsITCase {
  private static final WatermarkStrategy<Payment> MAY_IDLE =
      WatermarkStrategy.<Payment>forMonotonousTimestamps().withIdleness(Duration.ofMillis(100));
  private static final Duration QUIET_WAIT = Duration.ofMillis(200);

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  @AutoClose private final Feed live = new Feed("live");
  @AutoClose private final Feed other = new Feed("other");

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void aSilentPartitionHoldsNobodyUpAndGetsOutcomesWhenItWakes(int shards) throws Exception {
    live.with(MAY_IDLE)
        .sendTo(0, deposit("one", "a", 1), 10)
        .sendTo(0, deposit("two", "a", 2), 20)
        .sendTo(0, deposit("three", "a", 4), 30);
    try (Run run = new Run(CLUSTER, Run.setup(shards).parallelism(2), live)) {
      run.awaitOutcomes(2);
      live.sendTo(1, deposit("behind", "a", 8), 15).sendTo(1, deposit("ahead", "a", 16), 40);
      run.awaitOutcomes(4);
      assertThat(run.finish())
          .containsExactlyInAnyOrder(
              "one COMMITTED 1",
              "two COMMITTED 3",
              "behind LATE",
              "three COMMITTED 7",
              "ahead COMMITTED 23");
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void aPaymentThatNothingFollowsCompletesAfterTheQuietWait(int shards) throws Exception {
    Setup setup = Run.setup(shards).parallelism(2).set(TspOptions.QUIET_WAIT, QUIET_WAIT);
    try (Run run = new Run(CLUSTER, setup, live, other)) {
      live.send(deposit("night", "a", 1), 10);
      run.awaitOutcomes(1);
      other.send(transfer("morning", "a", "b", 1), 11);
      run.awaitOutcomes(2);
      assertThat(run.summary()).containsExactly("night COMMITTED 1", "morning COMMITTED 1");
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void aRestoredPaymentThatNothingFollowsCompletesToo(int shards) throws Exception {
    String savepoint;
    try (Run run = new Run(CLUSTER, Run.setup(shards), live.send(deposit("night", "a", 1), 10))) {
      run.awaitSources();
      savepoint = run.job.stopWithSavepoint();
      assertThat(run.summary()).isEmpty();
    }
    Setup setup = Run.setup(shards).set(TspOptions.QUIET_WAIT, QUIET_WAIT).from(savepoint);
    try (Run run = new Run(CLUSTER, setup, live)) {
      run.awaitOutcomes(1);
      assertThat(run.summary()).containsExactly("night COMMITTED 1");
    }
  }

  @ParameterizedTest(name = "{0} shards, restart: {1}")
  @CsvSource({"1, NONE", "3, NONE", "1, FAILURE", "3, FAILURE", "1, SAVEPOINT", "3, SAVEPOINT"})
  void aLiveInputIsNotLateAfterABoundedOneEndedWhileItWasIdle(int shards, Restart restart)
      throws Exception {
    live.with(MAY_IDLE);
    other.send(deposit("old", "a", 1), 10).send(deposit("older", "a", 2), 5).end();
    Setup setup = Run.setup(shards).restarts(restart == Restart.FAILURE ? 1 : 0);
    String savepoint;
    try (Run run = new Run(CLUSTER, setup, live, other)) {
      run.awaitOutcomes(2);
      if (restart == Restart.FAILURE) {
        run.failOver();
      }
      if (restart != Restart.SAVEPOINT) {
        resumeAndCheck(run);
        return;
      }
      run.job.checkpoint();
      savepoint = run.job.stopWithSavepoint();
    }
    try (Run run = new Run(CLUSTER, setup.from(savepoint), live, other)) {
      run.job.checkpoint();
      resumeAndCheck(run);
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void anEventWithoutATimestampFailsTheJobWithAdvice(int shards) throws Exception {
    try (Run run =
        new Run(CLUSTER, Run.setup(shards), live.send(deposit("bare", "a", 1), Long.MIN_VALUE))) {
      assertThat(run.job.awaitFailure())
          .contains("function 'live' has no timestamp", "WatermarkStrategy", "tsp.order");
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void anInputWithoutWatermarksIsNamedInAWarningAndInMetrics(int shards) throws Exception {
    live.send(deposit("held", "a", 1), 10).watermark(20);
    Setup setup = Run.setup(shards).set(TspOptions.WARN_AFTER, Duration.ofMillis(200));
    try (Log log = new Log();
        Run run = new Run(CLUSTER, setup, live, other)) {
      run.job.await(
          "the warning", () -> log.text().contains("Input 'other' of 'bank' has had no watermark"));
      run.job.await(
          "the slowest input",
          () -> run.metric("slowestInput").stream().filter("other"::equals).count() == shards);
      run.job.await(
          "the other's watermark",
          () -> run.metric("input.live.watermarkMissing").equals(List.of(0)));
      assertThat(run.metric("input.other.watermarkMissing")).containsExactly(1);
      assertThat(run.metric("frontierLagMillis")).containsOnly(-1L);
      assertThat(run.summary()).isEmpty();

      other.watermark(20);
      run.awaitOutcomes(1);
      assertThat(run.metric("input.other.watermarkMissing")).containsExactly(0);
    }
  }

  private void resumeAndCheck(Run run) throws Exception {
    live.send(deposit("new", "a", 4), 11).send(deposit("newer", "a", 8), 20);
    run.awaitOutcomes(3);
    assertThat(run.finish())
        .containsExactlyInAnyOrder(
            "older COMMITTED 2", "old COMMITTED 3", "new COMMITTED 7", "newer COMMITTED 15");
  }

  enum Restart {
    NONE,
    FAILURE,
    SAVEPOINT
  }
}
