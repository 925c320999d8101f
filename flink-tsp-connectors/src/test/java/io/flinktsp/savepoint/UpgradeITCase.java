package io.flinktsp.savepoint;

import static io.flinktsp.savepoint.Bank.ACCOUNTS;
import static io.flinktsp.savepoint.Bank.NOTE;
import static io.flinktsp.savepoint.Bank.NOTES;
import static io.flinktsp.savepoint.Bank.PAY;
import static io.flinktsp.savepoint.Bank.pay;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A job whose inputs and tables have changed goes on from a savepoint, or loses nothing of it. */
class UpgradeITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);

  @AutoClose private final Stage stage = new Stage();

  @ParameterizedTest
  @EnumSource
  void receiptsAndUnreleasedTransactionsFollowAddedAndReorderedInputsAndTables(Backend backend)
      throws Exception {
    Setup setup = Setup.on(backend);
    String old = Bank.runAndStop(CLUSTER, setup, stage, Bank.OPENING);
    Table<String, Long> audits = Table.of("audits", String.class, Long.class);
    var audit =
        TransactionFunction.named("audit", String.class)
            .preProcess((account, keys) -> keys.read(ACCOUNTS, account).write(audits, account))
            .idempotent(account -> account, account -> "", Duration.ofDays(1))
            .procedure(Types.LONG, (account, tx) -> tx.get(ACCOUNTS, account));

    StreamExecutionEnvironment env =
        CLUSTER.environment(dropping(setup.set(TspOptions.SHARDS, 2).from(old)));
    TransactionalOperator bank =
        TransactionalOperator.builder(Bank.NAME)
            .tables(audits, NOTES, ACCOUNTS)
            .input(stage.source(env, 2, Types.STRING), audit)
            .input(stage.source(env, 1, Types.STRING), NOTE)
            .input(stage.source(env, 0, PAY.eventType()), PAY)
            .build();
    stage.sink("audits", bank.outcomes(audit).map(o -> o.result(), Types.LONG));
    stage.sink(
        "later", bank.outcomes(PAY).map(o -> o.event().id() + " " + o.status(), Types.STRING));
    stage.play(pay("b", "ann", "bob", 30, 21), new Cue.Send(2, "ann", 22));
    stage.end();
    try (Job job = CLUSTER.submit(env)) {
      job.awaitSuccess();
    }

    assertThat(stage.values("later")).containsExactlyInAnyOrder("c COMMITTED", "b DUPLICATE");
    assertThat(stage.values("audits")).containsExactly(20L);
  }

  @ParameterizedTest
  @EnumSource
  void aRefusedJobLeavesTheSavepointToTheOldOne(Backend backend) throws Exception {
    Setup setup = Setup.on(backend);
    Setup restored = setup.from(Bank.runAndStop(CLUSTER, setup, stage, Bank.OPENING));
    Table<Integer, Long> byNumber = Table.of("accounts", Integer.class, Long.class);

    assertThat(failureOfOnlyNotes(restored, byNumber))
        .contains("keys of table 'accounts' cannot be read as Integer");
    assertThat(failureOfOnlyNotes(restored, ACCOUNTS))
        .contains("unreleased transactions of function 'pay'");

    assertThat(Bank.runToEnd(CLUSTER, restored, stage, pay("d", "", "ann", 1, 21)))
        .containsExactly(
            "a#1 COMMITTED 100", "b#1 COMMITTED 30", "c#1 COMMITTED 50", "d#1 COMMITTED 21");
  }

  private String failureOfOnlyNotes(Setup setup, Table<?, ?> accounts) throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(dropping(setup));
    TransactionalOperator.builder(Bank.NAME)
        .tables(accounts, NOTES)
        .input(stage.source(env, 1, Types.STRING), NOTE)
        .build();
    try (Job job = CLUSTER.submit(env)) {
      return job.awaitFailure();
    }
  }

  /** Lets Flink drop the state of sources and sinks that are gone. */
  private static Setup dropping(Setup setup) {
    return setup.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
  }
}
