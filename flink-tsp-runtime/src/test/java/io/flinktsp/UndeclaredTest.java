package io.flinktsp;

import static io.flinktsp.PartitionsTest.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;

class UndeclaredTest {
  public record Payment(String id, String email, long amount, long priority) {}

  public record LineKey(String shop, int number) {}

  private static final Table<String, UUID> EMAILS = Table.of("emails", String.class, UUID.class);
  private static final Table<UUID, Long> ACCOUNTS =
      Table.of("accounts", UUID.class, Long.class).withInvariant(balance -> balance >= 0, "short");
  private static final Table<Long, Long> NUMBERS =
      Table.of("numbers", Long.class, Long.class).withDefault(0L);
  private static final Table<LineKey, String> LINES =
      Table.of("lines", LineKey.class, String.class).partitionedBy("shop");
  private static final UUID ANN = new UUID(0, 1);

  @Test
  void aPaymentByEmailHasOneOutcomeWhichARetryGetsAgain() {
    var pay =
        TransactionFunction.named("pay", Payment.class)
            .orderBy(Payment::priority)
            .idempotent(Payment::id, Payment::email, Duration.ofDays(1))
            .procedure(
                (payment, tx) -> {
                  UUID account = tx.get(EMAILS, payment.email());
                  tx.put(ACCOUNTS, account, tx.get(ACCOUNTS, account) - payment.amount());
                });

    try (TestDriver driver = TestDriver.builder().tables(EMAILS, ACCOUNTS).functions(pay).build()) {
      driver.put(EMAILS, "ann@example.org", ANN);
      driver.put(ACCOUNTS, ANN, 100L);
      driver.send(pay, new Payment("second", "ann@example.org", 70, 2), 1);
      driver.send(pay, new Payment("first", "ann@example.org", 60, 1), 1);
      driver.restore();
      driver.send(pay, new Payment("second", "ann@example.org", 70, 0), 2);
      driver.finish();

      assertThat(driver.outcomes(pay))
          .map(o -> o.event().id() + " " + o.status() + " " + o.first().reason())
          .containsExactly(
              "first COMMITTED null", "second REJECTED short", "second DUPLICATE short");
      assertThat(driver.find(ACCOUNTS, ANN)).contains(40L);
    }
  }

  @Test
  void aTransactionMayFollowKeysForAsLongAsItLikes() {
    try (Scripted test = new Scripted(builder())) {
      test.run(
          tx -> {
            LongStream.range(1, 200)
                .forEach(key -> tx.put(NUMBERS, key, tx.get(NUMBERS, key - 1) + key));
            return null;
          });
      test.driver.restore();

      assertThat(test.run(keys -> keys.read(NUMBERS, 199L), tx -> tx.get(NUMBERS, 199L)))
          .isEqualTo("19900");
    }
  }

  @Test
  void aRangeMayCoverAPlainTableOrSeveralPartitions() {
    try (Scripted test = new Scripted(builder())) {
      LongStream.of(5, -2, 9, 7, 0).forEach(key -> test.driver.put(NUMBERS, key, 10 * key));
      Stream.of("b1", "a2", "c1", "a1", "b2")
          .forEach(
              line ->
                  test.driver.put(
                      LINES, new LineKey(line.substring(0, 1), line.charAt(1) - '0'), line));
      test.driver.restore();

      assertThat(
              test.run(
                  tx -> {
                    tx.delete(NUMBERS, 7L);
                    tx.put(NUMBERS, 6L, 1L);
                    tx.put(LINES, new LineKey("bb", 1), "own");
                    tx.delete(LINES, new LineKey("b", 2));
                    return List.of(
                        valuesOf(tx.range(NUMBERS).greaterThan(-2)),
                        valuesOf(tx.range(NUMBERS).descending().limit(2)),
                        valuesOf(tx.range(LINES).atLeast("a", 2).limit(4)),
                        valuesOf(tx.range(LINES, "a").descending()));
                  }))
          .isEqualTo("[[0, 50, 1, 90], [90, 1], [a2, b1, own, c1], [a2, a1]]");
      assertThat(test.run(keys -> keys.read(NUMBERS, 0L), tx -> tx.scan(NUMBERS).count()))
          .contains("table 'numbers' was scanned, but");
    }
  }

  @Test
  void itsRowsAndBytesAreLimitedEvenIfItCatchesTheException() {
    try (Scripted test =
        new Scripted(
            builder()
                .set(TspOptions.MAX_TRANSACTION_ROWS, 20)
                .set(TspOptions.MAX_TRANSACTION_SIZE, MemorySize.parse("1kb")))) {
      LongStream.range(0, 30).forEach(key -> test.driver.put(NUMBERS, key, key));

      assertThat(
              test.run(
                  tx ->
                      catchThrowable(
                          () ->
                              LongStream.range(0, Long.MAX_VALUE)
                                  .forEach(key -> tx.find(NUMBERS, key)))))
          .startsWith("failed")
          .contains("transaction-rows");
      assertThat(test.run(tx -> tx.scan(NUMBERS).findFirst())).contains("transaction-rows");
      assertThat(test.run(tx -> valuesOf(tx.range(NUMBERS).limit(2)))).isEqualTo("[0, 1]");
      assertThat(
              test.run(
                  tx ->
                      catchThrowable(() -> tx.put(LINES, new LineKey("a", 1), "x".repeat(2_000)))))
          .startsWith("failed")
          .contains("transaction-size");
      assertThat(test.run(tx -> tx.find(EMAILS, "x".repeat(70_000))))
          .contains("the limit is 65536");
    }
  }

  private static TestDriver.Builder builder() {
    return TestDriver.builder().tables(NUMBERS, LINES, EMAILS).set(TspOptions.CACHE_ROWS, 2);
  }
}
