package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TimestampGuard;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a consistent read answers, case by case. */
class ReadsTest {
  private static final ConsistentRead<Long> TOTAL =
      ConsistentRead.fold("total", Types.LONG, Long::sum)
          .over(ACCOUNTS, (name, balance) -> balance);

  @Test
  void aReadSeesAllOfItsTimestampAndNothingLater() {
    try (TestDriver driver = Bank.driver().reads(TOTAL).build()) {
      driver.request(TOTAL, "empty", 4);
      driver.request(TOTAL, "twice", 5);
      driver.request(TOTAL, "twice", 5);
      driver.send(DEPOSIT, new Bank.Deposit("ann", 1), 5);
      driver.send(DEPOSIT, new Bank.Deposit("bob", 10), 5);
      driver.send(DEPOSIT, new Bank.Deposit("bob", 100), 6);
      driver.restore();
      assertThat(driver.readings(TOTAL)).isEmpty();
      driver.finish();

      assertThat(driver.readings(TOTAL))
          .containsExactly(
              Reading.complete("empty", 4, null, 0),
              Reading.complete("twice", 5, 11L, 2),
              Reading.complete("twice", 5, 11L, 2));
    }
  }

  @Test
  void onlyPeriodsWithATransactionAreRead() {
    ConsistentRead<Long> periodic = TOTAL.every(Duration.ofMillis(10));
    try (TestDriver driver = Bank.driver().reads(periodic).build()) {
      for (long timestamp : new long[] {-1, 0, 9, 1_000_000, Long.MAX_VALUE - 1}) {
        driver.send(DEPOSIT, new Bank.Deposit("ann", 1), timestamp);
      }
      driver.finish();

      assertThat(driver.readings(periodic))
          .containsExactly(
              Reading.complete(null, -1, 1L, 1),
              Reading.complete(null, 9, 3L, 1),
              Reading.complete(null, 1_000_009, 4L, 1),
              Reading.complete(null, Long.MAX_VALUE, 5L, 1));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRequestThatCannotRunIsAnswered(boolean runLateEvents) {
    try (TestDriver driver =
        Bank.driver().reads(TOTAL).set(TspOptions.RUN_LATE_EVENTS, runLateEvents).build()) {
      driver.watermark(10);
      driver.request(TOTAL, "late", 10);
      driver.restore();
      driver.request(TOTAL, "late by the restored frontier", 9);
      driver.request(TOTAL, "x".repeat(1025), 11);
      driver.watermark(11);
      driver.request(TOTAL, "wild", TimestampGuard.SET_ASIDE);
      driver.finish();

      assertThat(driver.readings(TOTAL))
          .extracting(Reading::reason)
          .containsExactly(
              Reading.LATE,
              Reading.LATE,
              "The request's id has 1025 characters, but the limit is 1024",
              Outcome.TOO_FAR_AHEAD);
    }
  }

  @Test
  void whatTheUsersCodeDoesWrongFailsTheAnswerAlone() {
    ConsistentRead<Long> throwing =
        ConsistentRead.scan("throwing", Types.LONG)
            .over(ACCOUNTS, (name, balance) -> 1 / (balance - 2));
    ConsistentRead<Long> vanishing =
        ConsistentRead.fold("vanishing", Types.LONG, (a, b) -> null)
            .over(ACCOUNTS, (name, balance) -> balance);
    ConsistentRead<Tuple1<Long>> unwritable =
        ConsistentRead.fold("unwritable", Types.<Tuple1<Long>>TUPLE(Types.LONG), (a, b) -> a)
            .over(ACCOUNTS, (name, balance) -> new Tuple1<>());
    try (TestDriver driver =
        Bank.driver()
            .reads(throwing, vanishing, unwritable, TOTAL)
            .set(TspOptions.FAIL_JOB_ON_EXCEPTION, true)
            .build()) {
      driver.put(ACCOUNTS, "ann", 1L);
      driver.put(ACCOUNTS, "bob", 2L);
      List.of(throwing, vanishing, unwritable, TOTAL).forEach(read -> driver.request(read, "a", 1));
      driver.finish();

      assertThat(failureOf(driver, throwing))
          .contains("key bob of table 'accounts'", "ArithmeticException");
      assertThat(failureOf(driver, vanishing)).contains("The combiner returned null");
      assertThat(failureOf(driver, unwritable)).contains("could not be combined or serialized");
      assertThat(driver.readings(TOTAL)).containsExactly(Reading.complete("a", 1, 3L, 2));
    }
  }

  @Test
  void aScanOfManyBatchesHasEachRowOnceThoughItsMapperReusesAnObject() {
    Tuple1<Long> reused = Tuple1.of(0L);
    ConsistentRead<Tuple1<Long>> scan =
        ConsistentRead.scan("all", Types.<Tuple1<Long>>TUPLE(Types.LONG))
            .over(
                ACCOUNTS,
                (name, balance) -> {
                  reused.f0 = balance;
                  return reused;
                });
    try (TestDriver driver = Bank.driver().reads(scan).set(TspOptions.CACHE_ROWS, 100).build()) {
      LongStream.range(0, 10_000)
          .forEach(i -> driver.send(DEPOSIT, new Bank.Deposit("#" + i, i), 1));
      driver.request(scan, "a", 1);
      driver.finish();

      List<Reading<Tuple1<Long>>> readings = driver.readings(scan);
      assertThat(readings.subList(10_000, readings.size()))
          .containsExactly(Reading.complete("a", 1, null, 10_000));
      assertThat(readings.stream().limit(10_000).map(row -> row.value().f0).sorted().toList())
          .isEqualTo(LongStream.range(0, 10_000).boxed().toList());
    }
  }

  @Test
  void aReadThatCannotRunIsRefusedByName() {
    Object notSerializable = new Object();
    ConsistentRead<Long> bare = ConsistentRead.scan("bare", Types.LONG);
    assertRefused(Bank.driver().reads(bare)::build, "'bare' covers no table");
    assertRefused(
        Bank.driver().reads(bare.over(Table.of("other", Types.INT, Types.LONG), (k, v) -> v))
            ::build,
        "Read 'bare' cannot run. Table 'other'");
    assertRefused(
        Bank.driver().reads(bare.over(ACCOUNTS, (k, v) -> v + notSerializable.hashCode()))::build,
        "Read 'bare' cannot be sent");
    assertRefused(
        Bank.driver().reads(TOTAL, TOTAL.every(Duration.ofDays(1)))::build,
        "two reads named 'total'");
    assertRefused(() -> TOTAL.every(Duration.ZERO), "period of read 'total'");

    StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    TransactionalOperator.Builder bank =
        TransactionalOperator.builder("bank")
            .tables(ACCOUNTS)
            .input(env.fromData(new Bank.Deposit("ann", 1)), DEPOSIT);
    assertRefused(bank.reads(TOTAL)::build, "'total' would never run");
    assertRefused(
        bank.requests(env.fromData("a"), TOTAL).requests(env.fromData("b"), TOTAL)::build,
        "'total' has two streams");
    assertRefused(() -> bank.build().readings(TOTAL), "'total' is not one of the instances");
  }

  private static String failureOf(TestDriver driver, ConsistentRead<?> read) {
    assertThat(driver.readings(read)).hasSize(1);
    return driver.readings(read).get(0).reason();
  }

  private static void assertRefused(ThrowingCallable misuse, String message) {
    assertThatIllegalArgumentException().isThrownBy(misuse).withMessageContaining(message);
  }
}
