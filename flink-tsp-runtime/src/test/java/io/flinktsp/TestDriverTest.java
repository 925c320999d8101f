package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static io.flinktsp.Bank.TRANSFER;
import static io.flinktsp.Bank.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.Bank.Deposit;
import io.flinktsp.Bank.Transfer;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TimestampGuard;
import io.flinktsp.api.TransactionFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Time, and what else a user of the test driver relies on. */
class TestDriverTest {
  @AutoClose private final TestDriver driver = Bank.driver().build();

  @Test
  void aTransactionWaitsForAWatermarkAtItsTimestamp() {
    driver.send(DEPOSIT, new Deposit("ann", 5), 10);
    driver.watermark(9);
    assertThat(driver.outcomes(DEPOSIT)).isEmpty();
    assertThat(driver.find(ACCOUNTS, "ann")).isEmpty();

    driver.watermark(10);
    assertThat(driver.outcomes(DEPOSIT))
        .containsExactly(Outcome.committed(new Deposit("ann", 5), 10, 5L));
  }

  @Test
  void anEventAtTheWatermarkIsLateAtOnce() {
    driver.watermark(10);
    driver.watermark(3);
    driver.send(DEPOSIT, new Deposit("ann", 1), 10);
    assertThat(driver.outcomes(DEPOSIT)).containsExactly(Outcome.late(new Deposit("ann", 1), 10));

    driver.send(DEPOSIT, new Deposit("ann", 2), 11);
    driver.finish();
    assertThat(driver.find(ACCOUNTS, "ann")).contains(2L);
  }

  @Test
  void thePastStaysClosedAfterARestore() {
    driver.watermark(100);
    driver.restore();
    driver.restore();
    driver.send(DEPOSIT, new Deposit("ann", 1), 50);
    driver.send(DEPOSIT, new Deposit("ann", 2), 100);
    driver.send(DEPOSIT, new Deposit("ann", 4), 101);
    driver.finish();

    assertThat(summary(driver.outcomes(DEPOSIT))).containsExactly("LATE", "LATE", "COMMITTED 4");
  }

  @Test
  void tiesAcrossInputsRunInTheOrderSent() {
    driver.send(TRANSFER, new Transfer("ann", "bob", 5), 1);
    driver.send(DEPOSIT, new Deposit("ann", 5), 1);
    driver.send(TRANSFER, new Transfer("ann", "bob", 5), 1);
    driver.finish();

    assertThat(summary(driver.outcomes(TRANSFER)))
        .containsExactly("REJECTED overdrawn", "COMMITTED 0");
  }

  @Test
  void timestampsMayBeAsFarApartAsLongsGo() {
    driver.send(DEPOSIT, new Deposit("ann", 1), Long.MAX_VALUE);
    driver.send(DEPOSIT, new Deposit("ann", 10), TimestampGuard.SET_ASIDE + 1);
    driver.restore();
    driver.finish();

    assertThat(summary(driver.outcomes(DEPOSIT))).containsExactly("COMMITTED 10", "COMMITTED 11");
  }

  @Test
  void anEventMayBeReusedAfterItIsSent() {
    var echo =
        TransactionFunction.named("echo", long[].class)
            .preProcess((event, keys) -> {})
            .procedure(Types.LONG, (event, tx) -> event[0]);
    try (TestDriver own = TestDriver.builder().tables(ACCOUNTS).functions(echo).build()) {
      long[] event = {1};
      own.send(echo, event, 1);
      event[0] = 2;
      own.send(echo, event, 2);
      own.finish();

      assertThat(summary(own.outcomes(echo))).containsExactly("COMMITTED 1", "COMMITTED 2");
    }
  }

  @Test
  void aSeededRowMustKeepTheInvariants() {
    assertThatThrownBy(() -> driver.put(ACCOUNTS, "ann", -1L))
        .hasMessageContainingAll("accounts", "overdrawn");
  }

  @Test
  void aClosedDriverKeepsItsOutcomesAndTakesNoMore() {
    driver.send(DEPOSIT, new Deposit("ann", 1), 1);
    driver.finish();
    driver.close();

    assertThat(driver.outcomes(DEPOSIT)).hasSize(1);
    assertThatThrownBy(() -> driver.send(DEPOSIT, new Deposit("ann", 1), 2))
        .hasMessageContaining("closed");
    assertThatThrownBy(driver::finish).hasMessageContaining("closed");
    assertThatThrownBy(driver::restore).hasMessageContaining("closed");
  }
}
