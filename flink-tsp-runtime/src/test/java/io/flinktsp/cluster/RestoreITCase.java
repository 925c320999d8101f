package io.flinktsp.cluster;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static io.flinktsp.Bank.TRANSFER;
import static io.flinktsp.cluster.BankJob.BOTH;
import static io.flinktsp.cluster.BankJob.DEPOSITS;
import static io.flinktsp.cluster.BankJob.deposit;
import static io.flinktsp.cluster.BankJob.send;
import static io.flinktsp.cluster.BankJob.summary;
import static io.flinktsp.cluster.BankJob.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.Bank.Deposit;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Cue.Watermark;
import io.flinktsp.oracle.Generator;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A job goes on from a savepoint although it has changed, or says why it cannot. */
class RestoreITCase {
  private static final Setup HEAP = Setup.on(Backend.HEAP);
  private static final Table<Long, String> NOTES = Table.of("notes", Long.class, String.class);

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  @AutoClose private final Stage stage = new Stage();

  /** The way back shows whether the first move left rows behind that have since been deleted. */
  @Test
  void savepointsMoveBetweenBackendsAndParallelisms() throws Exception {
    List<Cue> script = new Generator(21).programs(1_500).keys(60).latePercent(2).script();
    ProgramJob programs = new ProgramJob(CLUSTER, 2, false);
    Setup rocks = Setup.on(Backend.ROCKSDB).set(TspOptions.CACHE_ROWS, 20);
    List<Setup> later = List.of(rocks.parallelism(3), HEAP, rocks.parallelism(4));
    Setup setup = HEAP.parallelism(2);
    for (int leg = 0; leg < later.size(); leg++) {
      try (Job job = programs.start(setup, stage)) {
        programs.play(job, stage, script.subList(400 * leg, 400 * (leg + 1)));
        setup = later.get(leg).from(job.stopWithSavepoint());
      }
    }
    stage.play(script.subList(400 * later.size(), script.size()));
    try (Job job = programs.start(setup, stage)) {
      programs.finishAndCheck(job, stage, script);
    }
    assertThat(stage.restoredUnreleased()).isPositive();
  }

  /** Waves miss hundreds of rows of each table, so the workers read them side by side. */
  @Test
  void workersShareTheReadsOfRowsThatWereRestoredOrEvicted() throws Exception {
    List<Cue> script =
        new Generator(22)
            .programs(8_000)
            .keys(1_000)
            .hotPercent(0)
            .watermarkSpacing(1_000)
            .script();
    ProgramJob programs = new ProgramJob(CLUSTER, 2, false);
    Setup setup =
        Setup.on(Backend.ROCKSDB).set(TspOptions.CACHE_ROWS, 20).set(TspOptions.WORKERS, 4);
    try (Job job = programs.start(setup, stage)) {
      programs.play(job, stage, script.subList(0, 4_000));
      setup = setup.from(job.stopWithSavepoint());
    }
    stage.play(script.subList(4_000, script.size()));
    try (Job job = programs.start(setup, stage)) {
      programs.finishAndCheck(job, stage, script);
    }
  }

  /** The new source starts with no watermark, so only the restored frontier can tell. */
  @ParameterizedTest
  @EnumSource
  void thePastStaysClosedAfterARescale(Backend backend) throws Exception {
    Setup setup = Setup.on(backend);
    String savepoint =
        DEPOSITS.runAndStop(CLUSTER, setup, stage, deposit("ann", 10, 1), new Watermark(100));
    try (Stage next = new Stage()) {
      BOTH.runToEnd(
          CLUSTER,
          setup.parallelism(3).from(savepoint),
          next,
          transfer("ann", "bob", 1, 50),
          transfer("ann", "bob", 2, 100),
          transfer("ann", "bob", 4, 101));

      assertThat(summary(next, "transfer")).containsExactly("LATE", "LATE", "COMMITTED 6");
    }
  }

  @ParameterizedTest
  @EnumSource
  void inputsAndTablesMayBeReorderedAndAdded(Backend backend) throws Exception {
    Setup setup = Setup.on(backend);
    String savepoint =
        BOTH.runAndStop(
            CLUSTER,
            setup,
            stage,
            deposit("ann", 10, 1),
            transfer("ann", "bob", 14, 4),
            deposit("ann", 5, 3),
            new Watermark(2));
    assertThat(summary(stage, "transfer")).isEmpty();

    BankJob.of(TRANSFER, DEPOSIT)
        .withTables(NOTES, ACCOUNTS)
        .runToEnd(CLUSTER, setup.from(savepoint), stage, deposit("bob", 100, 5));

    assertThat(summary(stage, "transfer")).containsExactly("COMMITTED 1");
    assertThat(summary(stage, "deposit"))
        .containsExactly("COMMITTED 10", "COMMITTED 15", "COMMITTED 114");
  }

  @ParameterizedTest
  @EnumSource
  void anInputOrTableWithNothingUnreleasedMayBeRemoved(Backend backend) throws Exception {
    Setup setup = Setup.on(backend);
    String savepoint =
        BankJob.of(note(NOTES, 1L), DEPOSIT)
            .withTables(NOTES, ACCOUNTS)
            .runAndStop(
                CLUSTER,
                setup,
                stage,
                send(note(NOTES, 1L), "text", 1),
                deposit("ann", 10, 3),
                new Watermark(2));

    DEPOSITS.runToEnd(CLUSTER, dropping(setup.from(savepoint)), stage);

    assertThat(summary(stage, "deposit")).containsExactly("COMMITTED 10");
  }

  @Test
  void anInputWithUnreleasedTransactionsMustStayButTheTablesThatTheyHadDeclaredNeedNot()
      throws Exception {
    String savepoint = BOTH.runAndStop(CLUSTER, HEAP, stage, transfer("ann", "bob", 1, 5));
    Setup restored = dropping(HEAP.from(savepoint));
    BankJob withoutAccounts =
        BankJob.of(
                TransactionFunction.named("transfer", TRANSFER.eventType())
                    .preProcess((event, keys) -> {})
                    .procedure(Types.LONG, (event, tx) -> 0L))
            .withTables(NOTES);

    assertThat(DEPOSITS.failure(CLUSTER, restored, stage))
        .contains("unreleased transactions of function 'transfer'");
    withoutAccounts.runToEnd(CLUSTER, restored, stage);
    assertThat(summary(stage, "transfer")).containsExactly("COMMITTED 0");
  }

  @ParameterizedTest
  @EnumSource
  void aChangedKeyTypeIsRefused(Backend backend) throws Exception {
    Setup setup = Setup.on(backend);
    Table<String, String> byName = Table.of("notes", String.class, String.class);
    String savepoint =
        BankJob.of(note(NOTES, 1L))
            .withTables(NOTES)
            .runAndStop(CLUSTER, setup, stage, send(note(NOTES, 1L), "text", 1), new Watermark(1));

    assertThat(
            BankJob.of(note(byName, "1"))
                .withTables(byName)
                .failure(CLUSTER, setup.from(savepoint), stage))
        .contains("keys of table 'notes' cannot be read as");
  }

  /** The heap backend shares its objects with the checkpoint that is being written. */
  @ParameterizedTest
  @EnumSource
  void aChangeInPlaceReachesNoCheckpoint(Backend backend) throws Exception {
    Table<String, List<Long>> lists =
        Table.of("lists", Types.STRING, Types.LIST(Types.LONG)).withDefault(List.of());
    var append =
        TransactionFunction.named("append", Deposit.class)
            .preProcess((d, keys) -> keys.write(lists, d.account()))
            .procedure(
                Types.STRING,
                (d, tx) -> {
                  List<Long> list = tx.get(lists, d.account());
                  list.add(d.amount());
                  tx.put(lists, d.account(), list);
                  long unused = Math.floorDiv(1, d.amount());
                  return d.amount() < 0 ? tx.abort("negative") : list.toString();
                });
    BankJob bank = BankJob.of(append).withTables(lists);
    try (Job job = bank.start(CLUSTER, Setup.on(backend).restarts(1), stage)) {
      long time = 0;
      for (long amount : new long[] {1, -1, 0}) {
        stage.play(send(append, new Deposit("ann", amount), ++time), new Watermark(time));
        job.await("the source to catch up", () -> stage.isRead(1));
        job.checkpoint();
      }
      stage.arm(Stage.Place.SINK, 1);
      stage.play(send(append, new Deposit("ann", 2), 4));
      stage.end();
      job.awaitSuccess();
    }

    assertThat(stage.isArmed()).isFalse();
    assertThat(summary(stage, "append"))
        .containsExactly(
            "COMMITTED [1]",
            "REJECTED negative",
            "FAILED java.lang.ArithmeticException: / by zero",
            "COMMITTED [1, 2]");
  }

  private static <K> TransactionFunction<String, Outcome<String, Void>> note(
      Table<K, String> table, K key) {
    return TransactionFunction.named("note", String.class)
        .preProcess((text, keys) -> keys.write(table, key))
        .procedure((text, tx) -> tx.put(table, key, text));
  }

  /** Lets Flink drop the state of sources and sinks that are gone. */
  private static Setup dropping(Setup setup) {
    return setup.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
  }
}
