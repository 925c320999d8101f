package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.flinktsp.api.Change;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;

/** When a row expires, case by case. */
class ExpiryTest {
  private static final Table<String, Long> PLAIN =
      Table.of("counts", String.class, Long.class).withDefault(0L);
  private static final Table<String, Long> COUNTS = PLAIN.withExpiry(Duration.ofMillis(10));

  @Test
  void aWriteProlongsARowAndAReadDoesNot() {
    var add = adding(COUNTS);
    try (TestDriver driver =
        TestDriver.builder().tables(COUNTS).functions(add).changes(COUNTS).build()) {
      driver.send(add, 1L, 0);
      driver.send(add, 1L, 10);
      driver.send(add, 0L, 20);
      driver.send(add, 1L, 21);
      driver.watermark(31);
      assertThat(driver.find(COUNTS, "k")).contains(1L);
      driver.watermark(32);
      assertThat(driver.find(COUNTS, "k")).isEmpty();

      assertThat(driver.outcomes(add)).extracting(Outcome::result).containsExactly(0L, 1L, 2L, 0L);
      assertThat(driver.changes(COUNTS)).extracting(Change::before).containsExactly(null, 1L, null);
    }
  }

  @Test
  void aSeededRowCountsAsWrittenAtTheLastWatermark() {
    try (TestDriver driver =
        TestDriver.builder().tables(COUNTS).functions(adding(COUNTS)).build()) {
      driver.watermark(100);
      driver.put(COUNTS, "k", 5L);
      driver.restore();
      driver.watermark(110);
      assertThat(driver.find(COUNTS, "k")).contains(5L);
      driver.watermark(111);
      assertThat(driver.find(COUNTS, "k")).isEmpty();
    }
  }

  @Test
  void anExpiryBeyondTheEndOfTimeNeverComes() {
    Table<String, Long> lasting = PLAIN.withExpiry(Duration.ofSeconds(Long.MAX_VALUE));
    var add = adding(lasting);
    try (TestDriver driver = TestDriver.builder().tables(lasting).functions(add).build()) {
      driver.send(add, 1L, 1_000);
      driver.finish();

      assertThat(driver.find(lasting, "k")).contains(1L);
    }
  }

  @Test
  void misuseIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PLAIN.withExpiry(Duration.ofNanos(999_999)))
        .withMessageContaining("expiry of table 'counts'");
    assertThatIllegalArgumentException()
        .isThrownBy(TestDriver.builder().tables(COUNTS).functions(adding(PLAIN))::build)
        .withMessageContaining("expiry");
  }

  /** Results in what it found. An amount of 0 is not written. */
  private static TransactionFunction<Long, Outcome<Long, Long>> adding(Table<String, Long> table) {
    return TransactionFunction.named("add", Types.LONG)
        .preProcess((amount, keys) -> keys.write(table, "k"))
        .procedure(
            Types.LONG,
            (amount, tx) -> {
              long found = tx.get(table, "k");
              if (amount != 0) {
                tx.put(table, "k", found + amount);
              }
              return found;
            });
  }
}
