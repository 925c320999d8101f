package io.flinktsp.benchmarks.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.flinktsp.examples.workloads.Cost;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MeterTest {
  private static final long MILLI = 1_000_000;
  private static final Trial TRIAL =
      new Trial(
          Case.CHEAP,
          Contender.TSP,
          1,
          Cost.NONE,
          Duration.ofSeconds(2),
          Duration.ofSeconds(3),
          0,
          Map.of());

  private long compilingMillis;

  @Test
  void theWarmUpEndsEarlyOnceTheCompilerIsCalmTwiceInARow() {
    Trial patient =
        new Trial(
            Case.CHEAP,
            Contender.TSP,
            1,
            Cost.NONE,
            Duration.ofSeconds(30),
            Duration.ZERO,
            0,
            Map.of());
    Meter meter = new Meter(patient, 0, 1, () -> compilingMillis);
    meter.sending(0, 0);

    compilingMillis = 1_500;
    meter.reached(0, 100, 2_000 * MILLI);
    meter.reached(0, 200, 4_000 * MILLI);
    compilingMillis = 1_800;
    meter.reached(0, 300, 6_000 * MILLI);
    compilingMillis = 1_900;
    meter.reached(0, 400, 8_000 * MILLI);
    assertThat(meter.isWarm()).isFalse();
    meter.reached(0, 500, 10_000 * MILLI);

    assertThat(meter.isWarm()).isTrue();
  }

  @Test
  void theRateIsExactWhenFewSlowBatchesFitAndLeavesOutTheWarmUp() {
    Meter meter = new Meter(TRIAL, 0, 1, () -> compilingMillis += 10_000);
    meter.sending(0, 0);
    meter.reached(0, 10_000, 1_900 * MILLI);
    meter.reached(0, 20_000, 3_700 * MILLI);
    meter.reached(0, 30_000, 4_950 * MILLI);
    meter.reached(0, 40_000, 6_200 * MILLI);
    assertThat(meter.hasEnough()).isFalse();
    meter.reached(0, 50_000, 7_450 * MILLI);
    meter.reached(0, 60_000, 7_451 * MILLI);

    assertThat(meter.eventsPerSecond()).isEqualTo(8_000);
  }

  @Test
  void eventsAreDoneOnlyWhenTheSlowestSinkSaysSo() {
    Meter meter = new Meter(TRIAL, 0, 2, () -> compilingMillis += 10_000);
    meter.sending(0, 0);
    meter.reached(0, 900, 2_000 * MILLI);
    meter.reached(1, 100, 3_000 * MILLI);
    meter.reached(1, 500, 7_000 * MILLI);
    meter.stopAt(900);

    assertThat(meter.eventsPerSecond()).isEqualTo(100);
    assertThat(meter.drained()).isNotDone();
    meter.reached(1, 900, 8_000 * MILLI);
    assertThat(meter.drained()).isDone();
  }

  @Test
  void theWarmUpStartsWhenTheTablesAreFull() {
    Meter meter = new Meter(TRIAL, 1_000, 1, () -> compilingMillis += 10_000);
    meter.sending(0, 0);
    meter.reached(0, 500, 5_000 * MILLI);
    meter.sending(1_000, 9_000 * MILLI);
    meter.reached(0, 1_500, 10_000 * MILLI);
    assertThat(meter.isWarm()).isFalse();

    meter.reached(0, 2_000, 11_000 * MILLI);
    assertThat(meter.isWarm()).isTrue();
  }

  @Test
  void theWideCaseStartsWithADepositToEveryKey() {
    LedgerRequests requests = (LedgerRequests) Case.WIDE.requests(Cost.NONE);

    assertThat(requests.replay(1_000_000).committed()).isEqualTo(1_000_000);
    assertThat(requests.get(999_999).toAccount()).isEqualTo(999_999);
    assertThat(requests.get(999_999).toAsset()).isEqualTo(999_999);
    assertThat(requests.get(1_000_000)).isEqualTo(requests.ledger().event(1_000_000));
  }

  @Test
  void latencyCountsFromWhenTheEventAndItsWatermarkWereDue() {
    // An event each millisecond, and a watermark after events 109, 119 and so on.
    Timetable timetable = new Timetable(100, 0, MILLI, 10);
    Latencies latencies = new Latencies();
    latencies.record(timetable, 112, 25 * MILLI);

    assertThat(latencies.total().getMaxValue()).isCloseTo(13 * MILLI, within(MILLI / 50));
    assertThat(latencies.beyondWatermark().getMaxValue()).isCloseTo(6 * MILLI, within(MILLI / 50));
    assertThat(timetable.firstNotDue(25 * MILLI)).isEqualTo(126);
  }
}
