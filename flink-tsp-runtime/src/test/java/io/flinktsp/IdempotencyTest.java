package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Outcome.Status;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdempotencyTest {
  private static final long RETENTION_MILLIS = 20;
  private static final long UNLUCKY = 2;
  private static final TransactionFunction<Payment, Outcome<Payment, Long>> PAY = pay("pay");

  public record Payment(String id, String account, long amount) {}

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void retriesEndAsInAPlainModel(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Model model = new Model();
    try (TestDriver driver =
        driver(PAY)
            .set(TspOptions.WORKERS, 2)
            .set(
                TspOptions.SCHEDULE,
                seed < 3 ? TspOptions.Schedule.SERIAL : TspOptions.Schedule.GRAPH)
            .set(TspOptions.CACHE_ROWS, seed % 3 == 0 ? 1000 : 2)
            .set(TspOptions.UNRELEASED_MEMORY, new MemorySize(seed % 2 == 0 ? 0 : 1 << 20))
            .build()) {
      long timestamp = -50;
      for (int sent = 0; sent < 2000; sent++) {
        int id = random.nextInt(30);
        long amount = (random.nextInt(5) == 0 ? random.nextInt(7) : id % 7) - 4L;
        Payment payment =
            new Payment(id < 3 ? null : "id" + id, "account" + id % 2, amount == 0 ? 5 : amount);
        timestamp += random.nextInt(3);
        driver.send(PAY, payment, timestamp);
        model.run(payment, timestamp);
        if (random.nextInt(20) == 0) {
          driver.watermark(timestamp++);
        }
        if (random.nextInt(200) == 0) {
          driver.restore();
        }
      }
      driver.finish();

      assertThat(driver.outcomes(PAY)).isEqualTo(model.outcomes);
      model.balances.forEach((key, sum) -> assertThat(driver.find(ACCOUNTS, key)).contains(sum));
    }
    assertThat(model.outcomes).extracting(Outcome::reason).contains(Outcome.CONFLICT);
    assertThat(model.outcomes)
        .filteredOn(outcome -> outcome.status() == Status.DUPLICATE)
        .extracting(outcome -> outcome.first().status())
        .contains(Status.COMMITTED, Status.REJECTED, Status.FAILED);
  }

  @Test
  void anIdCountsToTheLastMillisecondOfItsRetentionWhichRetriesDoNotExtend() {
    try (TestDriver driver = driver(PAY).build()) {
      for (long timestamp : new long[] {100, 120, 121, 141, 142}) {
        driver.send(PAY, new Payment("a", "ann", 5), timestamp);
      }
      driver.finish();

      assertThat(Bank.summary(driver.outcomes(PAY)))
          .containsExactly("COMMITTED 5", "duplicate", "COMMITTED 10", "duplicate", "COMMITTED 15");
    }
  }

  @Test
  void anIdExpiresAcrossMoreTimeThanALongHolds() {
    try (TestDriver driver = driver(PAY).build()) {
      driver.send(PAY, new Payment("a", "ann", 5), Long.MIN_VALUE + 2);
      driver.send(PAY, new Payment("a", "ann", 5), Long.MAX_VALUE - 1);
      driver.finish();

      assertThat(driver.find(ACCOUNTS, "ann")).contains(10L);
    }
  }

  @Test
  void theFirstIsTheFirstInTheSerialOrderAndEachFunctionHasItsOwnIds() {
    var other = pay("other");
    try (TestDriver driver = driver(PAY, other).build()) {
      driver.send(PAY, new Payment("a", "ann", 5), 3);
      driver.send(PAY, new Payment("a", "ann", 7), 1);
      driver.send(other, new Payment("a", "ann", 7), 2);
      driver.finish();

      assertThat(Bank.summary(driver.outcomes(PAY)))
          .containsExactly("COMMITTED 7", "REJECTED " + Outcome.CONFLICT);
      assertThat(Bank.summary(driver.outcomes(other))).containsExactly("COMMITTED 14");
    }
  }

  @Test
  void anEventThatWasOnlyReportedLateLeavesItsIdFree() {
    try (TestDriver driver = driver(PAY).build()) {
      driver.watermark(10);
      driver.send(PAY, new Payment("a", "ann", 5), 9);
      driver.send(PAY, new Payment("a", "ann", 5), 11);
      driver.finish();

      assertThat(Bank.summary(driver.outcomes(PAY))).containsExactly("LATE", "COMMITTED 5");
    }
  }

  @Test
  void aLateRetryThatRunsIsALateDuplicate() {
    Payment payment = new Payment("a", "ann", 5);
    try (TestDriver driver = driver(PAY).set(TspOptions.RUN_LATE_EVENTS, true).build()) {
      driver.send(PAY, payment, 5);
      driver.watermark(10);
      driver.send(PAY, payment, 5);
      driver.finish();

      assertThat(driver.outcomes(PAY).get(1))
          .isEqualTo(Outcome.duplicate(5, Outcome.committed(payment, 5, 5L)).markedLate());
    }
  }

  @Test
  void changingAResultChangesNothingThatARetryGets() {
    var spoiling =
        TransactionFunction.named("spoiling", String.class)
            .preProcess((id, keys) -> {})
            .idempotent(id -> id, id -> "", Duration.ofDays(1))
            .procedure(TypeInformation.of(long[].class), (id, tx) -> new long[] {7})
            .postProcess(Types.LONG, outcome -> outcome.first().result()[0]++);
    try (TestDriver driver = driver(spoiling).build()) {
      for (int timestamp = 0; timestamp < 3; timestamp++) {
        driver.send(spoiling, "a", timestamp);
      }
      driver.finish();

      assertThat(driver.outcomes(spoiling)).containsExactly(7L, 7L, 7L);
    }
  }

  @Test
  void aFailureInPostProcessIsWhatARetryGets() {
    var fussy =
        PAY.postProcess(
            Types.STRING,
            outcome -> {
              if (outcome.isCommitted()) {
                throw new IllegalStateException("fussy");
              }
              return outcome.status() + " " + outcome.first().status();
            });
    try (TestDriver driver = driver(fussy).build()) {
      driver.send(fussy, new Payment("a", "ann", 5), 1);
      driver.send(fussy, new Payment("a", "ann", 5), 2);
      driver.finish();

      assertThat(driver.outcomes(fussy)).containsExactly("FAILED FAILED", "DUPLICATE FAILED");
      assertThat(driver.find(ACCOUNTS, "ann")).isEmpty();
    }
  }

  @Test
  void aNullPayloadFailsAndLeavesTheIdFree() {
    var function =
        TransactionFunction.named("nullable", String.class)
            .preProcess((text, keys) -> {})
            .idempotent(text -> "a", text -> text.isEmpty() ? null : text, Duration.ofDays(1))
            .procedure((text, tx) -> {});
    try (TestDriver driver = driver(function).build()) {
      driver.send(function, "", 1);
      driver.send(function, "sound", 2);
      driver.finish();

      assertThat(driver.outcomes(function).get(0).reason()).contains("payload is null");
      assertThat(driver.outcomes(function).get(1).isCommitted()).isTrue();
    }
  }

  @Test
  void refusesARetentionBelowAMillisecondAndATableWithTheNameOfTheIds() {
    var declared = TransactionFunction.named("f", String.class).preProcess((text, keys) -> {});
    assertThatThrownBy(() -> declared.idempotent(id -> id, id -> "", Duration.ofNanos(999_999)))
        .hasMessageContaining("at least a millisecond");
    assertThatThrownBy(
            () -> driver(PAY).tables(Table.of("pay.ids", String.class, Long.class)).build())
        .hasMessageContaining("pay.ids");
  }

  private static TestDriver.Builder driver(TransactionFunction<?, ?>... functions) {
    return TestDriver.builder().tables(ACCOUNTS).functions(functions);
  }

  private static TransactionFunction<Payment, Outcome<Payment, Long>> pay(String name) {
    return TransactionFunction.named(name, Payment.class)
        .preProcess((p, keys) -> keys.write(ACCOUNTS, p.account()))
        .idempotent(
            Payment::id, p -> p.account() + " " + p.amount(), Duration.ofMillis(RETENTION_MILLIS))
        .procedure(
            Types.LONG,
            (p, tx) -> {
              tx.put(ACCOUNTS, p.account(), tx.get(ACCOUNTS, p.account()) + p.amount());
              if (p.amount() == UNLUCKY) {
                throw new ArithmeticException("unlucky");
              }
              return tx.get(ACCOUNTS, p.account());
            });
  }

  /** Takes payments in their serial order. */
  private static final class Model {
    final Map<String, Long> balances = new HashMap<>();
    final List<Outcome<Payment, Long>> outcomes = new ArrayList<>();
    private final Map<String, Outcome<Payment, Long>> firsts = new HashMap<>();

    void run(Payment payment, long timestamp) {
      Outcome<Payment, Long> first = payment.id() == null ? null : firsts.get(payment.id());
      if (first == null || timestamp > first.timestamp() + RETENTION_MILLIS) {
        firsts.put(payment.id(), book(payment, timestamp));
        outcomes.add(firsts.get(payment.id()));
      } else if (first.event().equals(payment)) {
        outcomes.add(Outcome.duplicate(timestamp, first));
      } else {
        outcomes.add(Outcome.rejected(payment, timestamp, Outcome.CONFLICT));
      }
    }

    private Outcome<Payment, Long> book(Payment payment, long timestamp) {
      long balance = balances.getOrDefault(payment.account(), 0L) + payment.amount();
      if (payment.amount() == UNLUCKY) {
        return Outcome.failed(payment, timestamp, new ArithmeticException("unlucky"));
      }
      if (balance < 0) {
        return Outcome.rejected(payment, timestamp, "overdrawn");
      }
      balances.put(payment.account(), balance);
      return Outcome.committed(payment, timestamp, balance);
    }
  }
}
