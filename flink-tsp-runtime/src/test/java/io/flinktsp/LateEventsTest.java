package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.Bank.Deposit;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TimestampGuard;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With {@code tsp.run-late-events}. */
class LateEventsTest {
  private static final TransactionFunction<Long, Outcome<Long, Long>> CLOCK =
      TransactionFunction.named("clock", Long.class)
          .preProcess((event, keys) -> {})
          .procedure(Types.LONG, (event, tx) -> tx.timestamp());

  private final TestDriver.Builder builder =
      Bank.driver().functions(CLOCK).set(TspOptions.RUN_LATE_EVENTS, true);

  @ParameterizedTest
  @CsvSource({"false, false, 1m", "true, false, 1m", "false, true, 1m", "true, true, 0"})
  void aLateEventRunsJustAboveTheWatermarkAndKeepsItsOwnTimestamp(
      boolean restoreBefore, boolean restoreAfter, String memory) {
    try (TestDriver driver =
        builder.set(TspOptions.UNRELEASED_MEMORY, MemorySize.parse(memory)).build()) {
      driver.send(CLOCK, 1L, 102);
      driver.watermark(100);
      if (restoreBefore) {
        driver.restore();
      }
      driver.send(CLOCK, 2L, 100);
      driver.send(CLOCK, 3L, 40);
      driver.send(CLOCK, 4L, 101);
      if (restoreAfter) {
        driver.restore();
      }
      assertThat(driver.outcomes(CLOCK)).isEmpty();
      driver.finish();

      assertThat(driver.outcomes(CLOCK))
          .containsExactly(
              Outcome.committed(2L, 100, 101L).markedLate(),
              Outcome.committed(3L, 40, 101L).markedLate(),
              Outcome.committed(4L, 101, 101L),
              Outcome.committed(1L, 102, 102L));
    }
  }

  @Test
  void anEventBehindBothItsRouterAndTheRestoredFrontierRunsAboveTheHigher() {
    try (TestDriver driver = builder.build()) {
      driver.watermark(100);
      driver.restore();
      driver.watermark(50);
      driver.send(CLOCK, 1L, 40);
      driver.finish();

      assertThat(driver.outcomes(CLOCK))
          .containsExactly(Outcome.committed(1L, 40, 101L).markedLate());
    }
  }

  @Test
  void aLateEventSeesAllThatHasRunAndMayBeRejected() {
    Deposit withdrawal = new Deposit("ann", -5);
    try (TestDriver driver = builder.build()) {
      driver.put(ACCOUNTS, "ann", 5L);
      driver.send(DEPOSIT, withdrawal, 90);
      driver.watermark(100);
      driver.send(DEPOSIT, withdrawal, 10);
      driver.watermark(101);

      assertThat(driver.outcomes(DEPOSIT).get(1))
          .isEqualTo(Outcome.rejected(withdrawal, 10, "overdrawn").markedLate());
    }
  }

  @Test
  void anEventThatTheGuardSetAsideIsRejectedAtOnceAndNeverRuns() {
    try (TestDriver driver = builder.build()) {
      driver.watermark(100);
      driver.send(DEPOSIT, new Deposit("ann", 5), TimestampGuard.SET_ASIDE);
      assertThat(Bank.summary(driver.outcomes(DEPOSIT)))
          .containsExactly("REJECTED " + Outcome.TOO_FAR_AHEAD);
      driver.finish();

      assertThat(driver.outcomes(DEPOSIT)).singleElement().returns(false, Outcome::isLate);
      assertThat(driver.find(ACCOUNTS, "ann")).isEmpty();
    }
  }
}
