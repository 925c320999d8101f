package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static io.flinktsp.Bank.TRANSFER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.flinktsp.api.Change;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.TypeHint;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** What a change stream says, event by event. */
class ChangesTest {
  @Test
  void onlyCommittedTransactionsShowWithTheirBoundaries() {
    try (TestDriver driver = Bank.driver().changes(ACCOUNTS).build()) {
      driver.send(DEPOSIT, new Bank.Deposit("ann", 100), 1);
      driver.send(TRANSFER, new Bank.Transfer("ann", "bob", 500), 1);
      driver.send(TRANSFER, new Bank.Transfer("ann", "bob", 30), 1);
      driver.send(DEPOSIT, new Bank.Deposit("bob", 0), 2);
      driver.finish();

      assertThat(driver.changes(ACCOUNTS))
          .containsExactly(
              Change.of("ann", null, 100L, 1, 0, true, 1),
              Change.of("ann", 100L, 70L, 1, 1, false, 2),
              Change.of("bob", null, 30L, 1, 1, true, 2),
              Change.of("bob", 30L, 30L, 2, 0, true, 1));
    }
  }

  @Test
  void neitherARetryNorItsReceiptIsAChange() {
    var once =
        TransactionFunction.named("once", String.class)
            .preProcess((id, keys) -> keys.write(ACCOUNTS, "ann"))
            .idempotent(id -> id, id -> "", Duration.ofDays(1))
            .procedure((id, tx) -> tx.put(ACCOUNTS, "ann", tx.get(ACCOUNTS, "ann") + 1));
    try (TestDriver driver =
        TestDriver.builder().tables(ACCOUNTS).functions(once).changes(ACCOUNTS).build()) {
      driver.send(once, "a", 1);
      driver.send(once, "a", 2);
      driver.finish();

      assertThat(driver.changes(ACCOUNTS))
          .containsExactly(Change.of("ann", null, 1L, 1, 0, true, 1));
    }
  }

  @Test
  void aLateEventThatRunsHasThePlaceAtWhichItRan() {
    try (TestDriver driver =
        Bank.driver().changes(ACCOUNTS).set(TspOptions.RUN_LATE_EVENTS, true).build()) {
      driver.watermark(10);
      driver.send(DEPOSIT, new Bank.Deposit("ann", 5), 3);
      driver.finish();

      assertThat(driver.changes(ACCOUNTS))
          .containsExactly(Change.of("ann", null, 5L, 11, 0, true, 1));
    }
  }

  @Test
  void aTableMustBeWatchedAndKnown() {
    try (TestDriver driver = Bank.driver().build()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> driver.changes(ACCOUNTS))
          .withMessageContaining("'accounts' has no change stream");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(Bank.driver().changes(Table.of("other", Types.INT, Types.INT))::build)
        .withMessageContaining("'other' is not among the operator's tables");
  }

  @Test
  void aJobGetsAMergerOnlyIfItNeedsOne() {
    assertThat(operatorsOf(builder -> builder))
        .contains("Sink: bank: tail")
        .doesNotContain("bank: merger");
    assertThat(operatorsOf(builder -> builder.changes(ACCOUNTS))).contains("bank: merger");
  }

  @Test
  void flinkFindsTheTypesBySignature() {
    assertThat(TypeInformation.of(new TypeHint<Change<String, Long>>() {}))
        .isEqualTo(Change.type(Types.STRING, Types.LONG));
    assertThat(TypeInformation.of(new TypeHint<Reading<Long>>() {}))
        .isEqualTo(Reading.type(Types.LONG));
  }

  private static List<String> operatorsOf(UnaryOperator<TransactionalOperator.Builder> more) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    more.apply(
            TransactionalOperator.builder("bank")
                .tables(ACCOUNTS)
                .input(env.fromData(new Bank.Deposit("ann", 1)), DEPOSIT))
        .build();
    return env.getStreamGraph().getStreamNodes().stream()
        .map(node -> node.getOperatorName())
        .toList();
  }
}
