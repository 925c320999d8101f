package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions that declare nothing, run in batches before their turns. */
@Timeout(60)
class OptimisticTest {
  public record AccountId(String bank, UUID number) {}

  public record Transfer(String id, AccountId from, AccountId to, BigDecimal amount) {}

  private static final int ACCOUNT_COUNT = 6;
  private static final BigDecimal OPENING = new BigDecimal("10.00");
  private static final Table<AccountId, BigDecimal> ACCOUNTS =
      Table.of("accounts", AccountId.class, BigDecimal.class).withDefault(OPENING);
  private static final Table<Long, Long> NUMBERS =
      Table.of("numbers", Long.class, Long.class).withDefault(0L);
  private static final Queue<Object> SEEN = new ConcurrentLinkedQueue<>();

  @BeforeEach
  void forget() {
    SEEN.clear();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 1_000})
  void everyRunSeesAllTheMoneyAndTheOutcomesAreSerial(int cacheRows) {
    var transfer =
        TransactionFunction.named("transfer", Transfer.class)
            .idempotent(Transfer::id, Transfer::toString, Duration.ofDays(1))
            .procedure(Types.BIG_DEC, OptimisticTest::transferAndAudit);
    Random random = new Random(cacheRows);
    Map<AccountId, BigDecimal> model = new HashMap<>();
    List<String> expected = new ArrayList<>();
    try (TestDriver driver =
        builder(3)
            .tables(ACCOUNTS)
            .functions(transfer)
            .set(TspOptions.CACHE_ROWS, cacheRows)
            .build()) {
      for (int time = 0; time < 600; time++) {
        int from = random.nextInt(ACCOUNT_COUNT);
        BigDecimal amount = BigDecimal.valueOf(random.nextInt(900), 2);
        Transfer event = new Transfer("t" + time, account(from), account(from + 1), amount);
        driver.send(transfer, event, time);
        driver.send(transfer, event, time);
        BigDecimal left = model.getOrDefault(event.from(), OPENING).subtract(amount);
        if (left.signum() >= 0) {
          model.put(event.from(), left);
          model.put(event.to(), model.getOrDefault(event.to(), OPENING).add(amount));
        }
        expected.add(left.signum() >= 0 ? "COMMITTED " + left : "REJECTED null");
        expected.add(left.signum() >= 0 ? "DUPLICATE " + left : "DUPLICATE null");
        if (time % 200 == 150) {
          driver.watermark(time - 20);
          driver.restore();
        }
      }
      driver.finish();

      assertThat(driver.outcomes(transfer))
          .map(outcome -> outcome.status() + " " + outcome.first().result())
          .isEqualTo(expected);
    }
    assertThat(SEEN).hasSizeGreaterThan(600).containsOnly(new BigDecimal("60.00"));
  }

  @Test
  void whatARunThrowsOrChangesBeforeItsTurnIsForgotten() {
    var count =
        TransactionFunction.named("count", long[].class)
            .procedure(
                Types.LONG,
                (event, tx) -> {
                  long expected = event[0]++;
                  if (tx.get(NUMBERS, 0L) != expected) {
                    SEEN.add(expected);
                    throw new AssertionError("out of turn");
                  }
                  tx.put(NUMBERS, 0L, expected + 1);
                  return expected;
                });
    try (TestDriver driver = builder(2).tables(NUMBERS).functions(count).build()) {
      LongStream.range(0, 50).forEach(time -> driver.send(count, new long[] {time}, time));
      driver.finish();

      assertThat(driver.outcomes(count))
          .map(Outcome::result)
          .isEqualTo(LongStream.range(0, 50).boxed().toList());
    }
    assertThat(SEEN).isNotEmpty();
  }

  @Test
  void noRunSeesARowExpiredBeforeItsActionHasRun() {
    var release =
        TransactionFunction.named("release", Long.class)
            .procedure((amount, tx) -> tx.put(NUMBERS, 0L, tx.get(NUMBERS, 0L) - amount));
    Table<Long, Long> holds =
        Table.of("holds", Long.class, Long.class)
            .withExpiry(Duration.ofMillis(10))
            .onExpiry(release, (key, amount) -> amount);
    var hold =
        TransactionFunction.named("hold", Long.class)
            .procedure(
                (amount, tx) -> {
                  long held = tx.find(holds, 0L).orElse(0L);
                  SEEN.add(tx.get(NUMBERS, 0L) - held);
                  if (held == 0) {
                    tx.put(holds, 0L, amount);
                    tx.put(NUMBERS, 0L, tx.get(NUMBERS, 0L) + amount);
                  }
                });
    try (TestDriver driver = builder(2).tables(NUMBERS, holds).functions(hold).build()) {
      LongStream.range(1, 300).forEach(time -> driver.send(hold, time, time));
      driver.finish();

      assertThat(driver.outcomes(release)).hasSize(28);
    }
    assertThat(SEEN).containsOnly(0L);
  }

  @Test
  void aFunctionThatDeclaresItsKeysStillRunsOnce() {
    var undeclared =
        TransactionFunction.named("undeclared", Long.class)
            .procedure((event, tx) -> tx.put(NUMBERS, 0L, tx.get(NUMBERS, 0L) + 1));
    var declared =
        TransactionFunction.named("declared", Long.class)
            .preProcess((event, keys) -> keys.read(NUMBERS, 0L))
            .procedure((event, tx) -> SEEN.add(tx.get(NUMBERS, 0L)));
    try (TestDriver driver = builder(2).tables(NUMBERS).functions(undeclared, declared).build()) {
      for (long time = 0; time < 100; time++) {
        driver.send(undeclared, time, 2 * time);
        driver.send(declared, time, 2 * time + 1);
      }
      driver.finish();
    }
    assertThat(SEEN).containsExactlyElementsOf(LongStream.rangeClosed(1, 100).boxed().toList());
  }

  private static BigDecimal transferAndAudit(Transfer transfer, Transaction tx) {
    SEEN.add(
        IntStream.range(0, ACCOUNT_COUNT)
            .mapToObj(number -> tx.get(ACCOUNTS, account(number)))
            .reduce(BigDecimal.ZERO, BigDecimal::add));
    BigDecimal left = tx.get(ACCOUNTS, transfer.from()).subtract(transfer.amount());
    if (left.signum() < 0) {
      return tx.abort("short");
    }
    tx.put(ACCOUNTS, transfer.from(), left);
    tx.put(ACCOUNTS, transfer.to(), tx.get(ACCOUNTS, transfer.to()).add(transfer.amount()));
    return left;
  }

  private static AccountId account(int number) {
    return new AccountId("bank", new UUID(0, number % ACCOUNT_COUNT));
  }

  private static TestDriver.Builder builder(int workers) {
    return TestDriver.builder()
        .set(TspOptions.WORKERS, workers)
        .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH);
  }
}
