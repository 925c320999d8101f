package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;

class RunningTwiceTest {
  private static final Table<String, long[]> ROWS = Table.of("rows", String.class, long[].class);
  private static final AtomicLong OUTSIDE = new AtomicLong();

  @Test
  void aDeterministicFunctionHasItsOutcomesOnce() {
    var function =
        TransactionFunction.named("f", String.class)
            .procedure(
                long[].class,
                (key, tx) -> {
                  tx.put(ROWS, key, new long[] {Long.parseLong(key), tx.timestamp()});
                  return tx.get(ROWS, key);
                });
    try (TestDriver driver =
        TestDriver.builder()
            .runningTwice()
            .tables(ROWS)
            .changes(ROWS)
            .functions(function)
            .build()) {
      driver.send(function, "7", 1);
      driver.send(function, "seven", 2);
      driver.restore();
      driver.finish();

      assertThat(driver.outcomes(function))
          .map(Outcome::status)
          .containsExactly(Outcome.Status.COMMITTED, Outcome.Status.FAILED);
      assertThat(driver.changes(ROWS)).hasSize(1);
    }
  }

  @Test
  void aResultThatComesFromOutsideIsExposed() {
    assertExposed(
        TransactionFunction.named("f", String.class)
            .procedure(Types.LONG, (key, tx) -> OUTSIDE.incrementAndGet()),
        "function 'f'");
  }

  @Test
  void aWriteThatNoOutcomeShowsIsExposed() {
    assertExposed(
        TransactionFunction.named("f", String.class)
            .procedure((key, tx) -> tx.put(ROWS, key, new long[] {OUTSIDE.incrementAndGet()})),
        "rows");
  }

  private static void assertExposed(TransactionFunction<String, ?> function, String place) {
    try (TestDriver driver =
        TestDriver.builder().tables(ROWS).functions(function).runningTwice().build()) {
      driver.send(function, "key", 1);

      assertThatThrownBy(driver::finish).hasMessageContainingAll("is not deterministic", place);
    }
  }
}
