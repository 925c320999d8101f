package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.summary;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds that are settled by their id alone, or expire: keys found in a row, and timers. */
class HoldsTest {
  public record Hold(String id, String account, long amount) {}

  private static final Duration LIFE = Duration.ofMillis(100);
  private static final Table<String, Long> LIMITS =
      Table.of("limits", String.class, Long.class)
          .withDefault(80L)
          .withInvariant(left -> left >= 0, "over the limit");
  private static final Table<String, Hold> HOLDS = Table.of("holds", String.class, Hold.class);

  private static final TransactionFunction<Hold, Outcome<Hold, Void>> RELEASE =
      onHold("release")
          .procedure(
              (hold, tx) -> {
                close(hold, tx);
                add(hold, hold.amount, tx);
              });
  private static final TransactionFunction<Hold, Outcome<Hold, Void>> SETTLE =
      onHold("settle")
          .procedure(
              (hold, tx) -> {
                close(hold, tx);
                tx.put(ACCOUNTS, "shop", tx.get(ACCOUNTS, "shop") + hold.amount);
              });
  private static final TransactionFunction<Hold, Outcome<Hold, Void>> HOLD =
      onHold("hold")
          .schedules(RELEASE, LIFE)
          .procedure(
              (hold, tx) -> {
                add(hold, -hold.amount, tx);
                tx.put(HOLDS, hold.id, hold);
                tx.schedule(RELEASE, hold, LIFE);
              });
  private static final TransactionFunction<String, Outcome<String, Void>> CAPTURE =
      byId("capture", SETTLE);
  private static final TransactionFunction<String, Outcome<String, Void>> VOID =
      byId("void", RELEASE);

  @Test
  void captureAndVoidNameOnlyTheHoldAndSettleBothRowsOnce() {
    try (TestDriver driver = driver().build()) {
      driver.put(ACCOUNTS, "ann", 100L);
      driver.send(HOLD, new Hold("a", "ann", 30), 1);
      driver.send(HOLD, new Hold("b", "ann", 40), 2);
      driver.send(HOLD, new Hold("c", "ann", 20), 3);
      for (String id : List.of("a", "a", "c")) {
        driver.send(CAPTURE, id, 5);
      }
      for (String id : List.of("a", "b", "b")) {
        driver.send(VOID, id, 5);
      }
      driver.watermark(4);
      driver.restore();
      driver.finish();

      assertThat(summary(driver.outcomes(HOLD))).endsWith("REJECTED over the limit");
      assertThat(driver.outcomes(SETTLE))
          .filteredOn(Outcome::isCommitted)
          .extracting(outcome -> outcome.event().id)
          .containsExactly("a");
      assertThat(driver.outcomes(RELEASE))
          .hasSize(5)
          .filteredOn(Outcome::isCommitted)
          .extracting(outcome -> outcome.event().id)
          .containsExactly("b");
      assertThat(rows(driver)).containsExactly(70L, 50L, 30L);
    }
  }

  @ParameterizedTest
  @CsvSource({"99, 1", "99, 7", "99, 1000", "100, 1", "100, 1000", "101, 1", "101, 7", "101, 1000"})
  void ofExpiryAndCaptureTheFirstInTheOrderWinsAtAnyWatermarkSpacing(long captureAt, int spacing) {
    try (TestDriver driver = driver().build()) {
      driver.put(ACCOUNTS, "ann", 100L);
      driver.send(HOLD, new Hold("a", "ann", 30), 0);
      driver.send(CAPTURE, "a", captureAt);
      for (long watermark = spacing; watermark <= 1000; watermark += spacing) {
        driver.watermark(watermark);
      }

      assertThat(rows(driver))
          .isEqualTo(captureAt < 100 ? List.of(70L, 50L, 30L) : List.of(100L, 80L, 0L));
    }
  }

  @ParameterizedTest
  @EnumSource(TspOptions.Order.class)
  void aRestoreFiresNoTimerEarly(TspOptions.Order order) {
    try (TestDriver driver = driver().set(TspOptions.ORDER, order).build()) {
      driver.put(ACCOUNTS, "ann", 100L);
      driver.send(HOLD, new Hold("a", "ann", 30), 10);
      driver.restore();
      driver.watermark(109);
      driver.restore();
      assertThat(rows(driver)).containsExactly(70L, 50L, 0L);

      driver.watermark(110);
      assertThat(driver.outcomes(RELEASE)).extracting(Outcome::timestamp).containsExactly(110L);
    }
  }

  @Test
  void aDelayPastTheEndOfTimeRunsWhenTheInputsEnd() {
    var never =
        onHold("never")
            .schedules(RELEASE, LIFE)
            .procedure((hold, tx) -> tx.schedule(RELEASE, hold, ChronoUnit.FOREVER.getDuration()));
    try (TestDriver driver = driver().functions(never).build()) {
      driver.send(never, new Hold("a", "ann", 1), 5);
      driver.watermark(Long.MAX_VALUE - 1);
      assertThat(driver.outcomes(RELEASE)).isEmpty();

      driver.finish();
      assertThat(driver.outcomes(RELEASE))
          .extracting(Outcome::timestamp)
          .containsExactly(Long.MAX_VALUE);
    }
  }

  private static TestDriver.Builder driver() {
    return TestDriver.builder().tables(ACCOUNTS, LIMITS, HOLDS).functions(HOLD, CAPTURE, VOID);
  }

  private static List<Long> rows(TestDriver driver) {
    return List.of(
        driver.find(ACCOUNTS, "ann").orElseThrow(),
        driver.find(LIMITS, "ann").orElseThrow(),
        driver.find(ACCOUNTS, "shop").orElse(0L));
  }

  private static TransactionFunction.Declared<Hold> onHold(String name) {
    return TransactionFunction.named(name, Hold.class)
        .preProcess(
            (hold, keys) ->
                keys.write(HOLDS, hold.id)
                    .write(ACCOUNTS, hold.account)
                    .write(LIMITS, hold.account)
                    .write(ACCOUNTS, "shop"));
  }

  private static TransactionFunction<String, Outcome<String, Void>> byId(
      String name, TransactionFunction<Hold, ?> next) {
    return TransactionFunction.named(name, String.class)
        .preProcess((id, keys) -> keys.read(HOLDS, id))
        .schedules(next, Duration.ZERO)
        .procedure(
            (id, tx) ->
                tx.find(HOLDS, id)
                    .ifPresentOrElse(
                        hold -> tx.schedule(next, hold, Duration.ZERO),
                        () -> tx.abort("no such hold")));
  }

  private static void close(Hold hold, Transaction tx) {
    if (tx.find(HOLDS, hold.id).isEmpty()) {
      tx.abort("settled already");
    }
    tx.delete(HOLDS, hold.id);
  }

  private static void add(Hold hold, long amount, Transaction tx) {
    tx.put(ACCOUNTS, hold.account, tx.get(ACCOUNTS, hold.account) + amount);
    tx.put(LIMITS, hold.account, tx.get(LIMITS, hold.account) + amount);
  }
}
