package io.flinktsp.production;

import static io.flinktsp.production.Payment.deposit;
import static io.flinktsp.production.Payment.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TimestampGuard;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Events behind a watermark or a restored frontier, and frontiers that ran ahead. */
class LateEventsITCase {
  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  @AutoClose private final Feed first = new Feed("pay");
  @AutoClose private final Feed second = new Feed("pay");
  @AutoClose private final Feed third = new Feed("pay");

  @ParameterizedTest(name = "{0} shards, then {1}")
  @CsvSource({"1, 1", "1, 3", "3, 2"})
  void anEventBehindTheRestoredFrontierIsLate(int before, int after) throws Exception {
    String savepoint = runTo100(before);
    second.send(transfer("past", "a", "b", 1), 50).send(transfer("at", "a", "b", 2), 100);
    second.send(transfer("next", "a", "b", 4), 101);
    try (Run run = new Run(CLUSTER, Run.setup(after).from(savepoint), second)) {
      assertThat(run.finish())
          .containsExactlyInAnyOrder(
              "fund COMMITTED 100", "past LATE", "at LATE", "next COMMITTED 4");
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void anEventAtTheWatermarkIsLateAndGetsItsOutcomeThoughNothingFollows(int shards)
      throws Exception {
    first.send(deposit("before", "a", 1), 100).watermark(100).send(deposit("at", "a", 2), 100);
    try (Run run = new Run(CLUSTER, Run.setup(shards), first)) {
      run.awaitOutcomes(2);
      first.send(deposit("after", "a", 4), 101);
      assertThat(run.finish())
          .containsExactlyInAnyOrder("before COMMITTED 1", "at LATE", "after COMMITTED 5");
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void lateEventsMayRunJustAboveTheWatermarkAndSurviveAFailure(int shards) throws Exception {
    first.send(deposit("fund", "a", 100), 90).watermark(100);
    first.send(transfer("next", "a", "b", 4), 102).send(transfer("past", "a", "b", 1), 50);
    try (Run run =
        new Run(
            CLUSTER, Run.setup(shards).set(TspOptions.RUN_LATE_EVENTS, true).restarts(1), first)) {
      run.awaitSources();
      run.failOver();
      assertThat(run.finish())
          .containsExactlyInAnyOrder(
              "fund COMMITTED 100", "past COMMITTED 1 late", "next COMMITTED 5");
      assertThat(run.received())
          .filteredOn(record -> record.value().isLate())
          .allMatch(record -> record.timestamp() == 101 && record.value().timestamp() == 50);
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void lateEventsMayRunJustAboveARestoredFrontier(int shards) throws Exception {
    String savepoint = runTo100(2);
    // The even ones are late at the router too. Twenty payees are spread over all shards.
    second.watermark(40);
    List<String> expected = new ArrayList<>(List.of("fund COMMITTED 100", "rest COMMITTED 80"));
    for (int i = 0; i < 20; i++) {
      second.send(transfer("past" + i, "a", "b" + i, 1), i % 2 == 0 ? i : 50 + i);
      expected.add("past" + i + " COMMITTED 1 late");
    }
    second.send(deposit("rest", "a", 0), 102);
    Setup setup = Run.setup(shards).set(TspOptions.RUN_LATE_EVENTS, true).from(savepoint);
    try (Run run = new Run(CLUSTER, setup.restarts(1), second)) {
      run.awaitSources();
      run.failOver();
      assertThat(run.finish()).containsExactlyInAnyOrderElementsOf(expected);
      for (int i = 0; i < 20; i++) {
        String id = "past" + i;
        long own = i % 2 == 0 ? i : 50 + i;
        assertThat(run.received())
            .filteredOn(record -> record.value().event().id().equals(id))
            .allMatch(record -> record.timestamp() == 101 && record.value().timestamp() == own);
      }
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void anEventTwoHoursAheadIsSetAsideAndMakesNoOtherLate(int shards) throws Exception {
    long now = System.currentTimeMillis();
    first
        .with(
            TimestampGuard.around(
                WatermarkStrategy.forGenerator(context -> new AtEachEvent()),
                Duration.ofMinutes(5)))
        .send(deposit("before", "a", 1), now)
        .send(deposit("wild", "a", 2), now + Duration.ofHours(2).toMillis())
        .send(deposit("after", "a", 4), now + 1);
    try (Run run = new Run(CLUSTER, Run.setup(shards), first)) {
      run.awaitOutcomes(3);
      assertThat(run.summary())
          .containsExactlyInAnyOrder(
              "before COMMITTED 1", "wild REJECTED " + Outcome.TOO_FAR_AHEAD, "after COMMITTED 5");
      run.job.checkpoint();
      assertThat(run.metric("frontier")).containsOnly(now + 1);
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void aDrainedSavepointIsNamedAndAResetMovesItsFrontierBackOnce(int shards) throws Exception {
    String drained;
    try (Run run =
        new Run(CLUSTER, Run.setup(shards), first.send(deposit("fund", "a", 100), 100))) {
      run.awaitSources();
      drained = run.job.drain();
    }
    second.send(transfer("next", "a", "b", 1), 150).send(transfer("past", "a", "b", 2), 100);
    second.watermark(200);
    try (Run run = new Run(CLUSTER, Run.setup(shards).from(drained), second)) {
      assertThat(run.job.awaitFailure())
          .contains("restored at the end of time", "--drain", "tsp.frontier-reset");
    }
    Setup reset = Run.setup(shards).set(TspOptions.FRONTIER_RESET, 100L);
    String repaired;
    try (Run run = new Run(CLUSTER, reset.from(drained), second)) {
      run.awaitOutcomes(3);
      repaired = run.job.stopWithSavepoint();
    }
    third.send(transfer("again", "a", "b", 4), 150).send(transfer("last", "a", "b", 8), 201);
    try (Run run = new Run(CLUSTER, reset.from(repaired), third)) {
      assertThat(run.finish())
          .containsExactlyInAnyOrder(
              "fund COMMITTED 100",
              "past LATE",
              "next COMMITTED 1",
              "again LATE",
              "last COMMITTED 9");
    }
  }

  private String runTo100(int shards) throws Exception {
    first.send(deposit("fund", "a", 100), 90).watermark(100);
    try (Run run = new Run(CLUSTER, Run.setup(shards), first)) {
      run.awaitOutcomes(1);
      return run.job.stopWithSavepoint();
    }
  }

  /** Would let a wild timestamp through at once, with no timer to wait for. */
  private static final class AtEachEvent implements WatermarkGenerator<Payment> {
    @Override
    public void onEvent(Payment payment, long timestamp, WatermarkOutput output) {
      output.emitWatermark(new Watermark(timestamp));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}
