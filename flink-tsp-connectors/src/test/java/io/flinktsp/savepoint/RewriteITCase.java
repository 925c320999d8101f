package io.flinktsp.savepoint;

import static io.flinktsp.savepoint.Bank.ACCOUNTS;
import static io.flinktsp.savepoint.Bank.NOTES;
import static io.flinktsp.savepoint.Bank.pay;
import static io.flinktsp.savepoint.Offline.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.StateObjectCollection;
import org.apache.flink.runtime.checkpoint.channel.InputChannelInfo;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.InputChannelStateHandle;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.apache.flink.state.api.OperatorIdentifier;
import org.apache.flink.state.api.SavepointWriter;
import org.apache.flink.state.api.runtime.SavepointLoader;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a rewrite can change, and what it refuses. */
class RewriteITCase {
  private static final Setup HEAP = Setup.on(Backend.HEAP);

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final Offline OFFLINE = new Offline(CLUSTER, Backend.HEAP);

  /** Taken after {@link Bank#OPENING}. No test may change it. */
  private static String opening;

  @AutoClose private final Stage stage = new Stage();
  @TempDir Path folder;

  @BeforeAll
  static void takeSavepoint() throws Exception {
    try (Stage first = new Stage()) {
      opening = Bank.runAndStop(CLUSTER, HEAP, first, Bank.OPENING);
    }
  }

  @ParameterizedTest
  @EnumSource
  void tablesAreAddedDroppedAndGivenOtherTypes(Backend backend) throws Exception {
    Table<String, Integer> byText = Table.of("notes", String.class, Integer.class);
    Table<Integer, String> branches = Table.of("branches", Integer.class, String.class);
    Offline offline = new Offline(CLUSTER, backend);

    offline.run(
        env -> {
          Savepoint old = open(env);
          old.rewrite()
              .replace(
                  byText,
                  old.read(NOTES)
                      .map(
                          row -> StoredRow.of(row.value(), row.key().intValue()),
                          StoredRow.type(byText)))
              .add(branches, rows(env, branches, List.of(StoredRow.of(-7, "north"))))
              .write(target());
        });
    String dropped = folder.resolve("dropped").toString();
    offline.run(
        env -> {
          Savepoint changed = Savepoint.open(env, target(), Bank.NAME);
          stage.sink("notes", changed.read(byText));
          stage.sink("branches", changed.read(branches));
          changed.rewrite().drop("notes").write(dropped);
        });

    assertThat(stage.values("notes")).containsExactly(StoredRow.of("hello", 5));
    assertThat(stage.values("branches")).containsExactly(StoredRow.of(-7, "north"));
    assertThat(Savepoint.open(offline.environment(), dropped, Bank.NAME).tables())
        .containsExactly("accounts", "branches", "pay.ids");
    // The job's notes have the old key type, which a trace of the dropped table would refuse.
    stage.play(Bank.OPENING);
    assertThat(Bank.runToEnd(CLUSTER, Setup.on(backend).from(dropped), stage))
        .endsWith("c#1 COMMITTED 50");
  }

  @Test
  void aDrainedJobGoesOnAfterItsFrontierIsReset() throws Exception {
    String drained;
    stage.play(Bank.OPENING);
    try (Job job =
        CLUSTER.submit(Bank.addTo(CLUSTER.environment(HEAP.set(TspOptions.SHARDS, 2)), stage))) {
      job.await("the sources to catch up", () -> stage.isRead(Bank.INPUTS));
      drained = job.drain();
    }

    OFFLINE.run(
        env -> Savepoint.open(env, drained, Bank.NAME).rewrite().resetFrontier(20).write(target()));

    assertThat(
            Bank.runToEnd(
                CLUSTER,
                HEAP.from(target()),
                stage,
                pay("late", "", "ann", 1, 20),
                pay("d", "", "ann", 1, 21)))
        .contains("c#1 COMMITTED 50", "late#1 LATE null", "d#1 COMMITTED 21");
  }

  @Test
  void unreleasedTransactionsRunThoughTheFrontierIsMovedPastThem() throws Exception {
    OFFLINE.run(env -> open(env).rewrite().resetFrontier(30).write(target()));

    stage.play(Bank.OPENING);
    assertThat(Bank.runToEnd(CLUSTER, HEAP.from(target()), stage, pay("late", "", "ann", 1, 30)))
        .contains("c#1 COMMITTED 50", "late#1 LATE null");
  }

  @Test
  void aBatchJobCreatesASavepointWhoseFrontierAllShardsKeep() throws Exception {
    new Offline(CLUSTER, Backend.ROCKSDB)
        .with(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH)
        .with(PipelineOptions.MAX_PARALLELISM, 7)
        .run(
            env ->
                SavepointBuilder.create(env, Bank.NAME)
                    .add(ACCOUNTS, rows(env, ACCOUNTS, List.of(StoredRow.of("ann", 40L))))
                    .resetFrontier(5)
                    .write(target()));

    Setup setup = HEAP.set(TspOptions.SHARDS, 3).set(PipelineOptions.MAX_PARALLELISM, 7);
    assertThat(
            Bank.runToEnd(
                CLUSTER,
                setup.from(target()),
                stage,
                pay("a", "ann", "bob", 1, 5),
                pay("b", "cy", "dan", 1, 5),
                pay("c", "ann", "bob", 40, 6)))
        .containsExactlyInAnyOrder("a#1 LATE null", "b#1 LATE null", "c#1 COMMITTED 40");
  }

  @Test
  void anOperatorJoinsAJobWhoseSavepointFlinksOwnWriterThenEdits() throws Exception {
    OFFLINE.run(
        env ->
            SavepointBuilder.createBeside(env, "shop", opening)
                .add(NOTES, rows(env, NOTES, List.of(StoredRow.of(1L, "new"))))
                .write(target()));
    String edited = folder.resolve("edited").toString();
    OFFLINE.run(
        env ->
            SavepointWriter.fromExistingSavepoint(env, target())
                .removeOperator(OperatorIdentifier.forUid("count"))
                .write(edited));

    assertThat(OFFLINE.export(edited, "shop", NOTES)).containsExactly(StoredRow.of(1L, "new"));
    assertThat(OFFLINE.export(edited, Bank.NAME, NOTES)).containsExactly(StoredRow.of(5L, "hello"));
  }

  @ParameterizedTest
  @EnumSource
  void aKeyThatIsGivenTwiceIsRefused(Backend backend) throws Exception {
    List<StoredRow<String, Long>> twice =
        List.of(StoredRow.of("ann", 1L), StoredRow.of("bob", 1L), StoredRow.of("ann", 1L));

    assertThat(new Offline(CLUSTER, backend).failure(env -> create(env, twice)))
        .contains("key ann of table 'accounts' is given twice");
    assertThat(Path.of(target(), "_metadata")).doesNotExist();
  }

  @Test
  void aRowThatNoTransactionCouldHaveWrittenIsRefused() throws Exception {
    assertThat(OFFLINE.failure(env -> create(env, List.of(StoredRow.of("ann", -1L)))))
        .contains("key ann of table 'accounts' breaks an invariant: overdrawn");
    assertThat(OFFLINE.failure(env -> create(env, List.of(StoredRow.of("ann", null)))))
        .contains("key ann of table 'accounts' has no value");
    assertThat(OFFLINE.failure(env -> create(env, List.of(StoredRow.of(null, 1L)))))
        .contains("A key of table 'accounts' is null");
    assertThat(
            OFFLINE
                .with(TspOptions.MAX_ROW_SIZE, MemorySize.parse("1kb"))
                .failure(
                    env ->
                        SavepointBuilder.create(env, Bank.NAME)
                            .add(
                                NOTES,
                                rows(env, NOTES, List.of(StoredRow.of(3L, "x".repeat(2000)))))
                            .write(target())))
        .contains("key 3 of table 'notes'", TspOptions.MAX_ROW_SIZE.key());
  }

  @ParameterizedTest
  @EnumSource
  void aTableThatUnreleasedTransactionsNeedIsNotDropped(Backend backend) throws Exception {
    Offline offline = new Offline(CLUSTER, backend);

    assertThat(offline.failure(env -> open(env).rewrite().drop("pay.ids").write(target())))
        .contains("Table 'pay.ids' cannot be dropped", "function 'pay'");
    assertThat(Path.of(target(), "_metadata")).doesNotExist();
  }

  @Test
  void whatIsNotThereOrDoesNotFitIsRefusedBeforeAJobRuns() throws Exception {
    StreamExecutionEnvironment env = OFFLINE.environment();
    Savepoint old = open(env);
    Table<String, Long> loans = Table.of("loans", String.class, Long.class);
    Table<Object, Long> kryo = Table.of("kryo", Object.class, Long.class);

    assertThatThrownBy(() -> Savepoint.open(env, folder.toString(), Bank.NAME))
        .hasMessageContaining("is not a savepoint");
    assertThatThrownBy(() -> Savepoint.open(env, opening, "shop"))
        .hasMessageContaining("no transactional operator 'shop'. It has [bank]");
    assertThatThrownBy(() -> old.read(loans))
        .hasMessageContainingAll("no table 'loans'", "[accounts, notes, pay.ids]");
    assertThatThrownBy(() -> old.rewrite().drop("loans")).hasMessageContaining("no table 'loans'");
    assertThatThrownBy(() -> old.read(Table.of("notes", Integer.class, String.class)))
        .hasMessageContaining("keys of table 'notes' cannot be read as Integer");
    assertThatThrownBy(() -> old.read(Table.of("notes", Long.class, Long.class)))
        .hasMessageContaining("values of table 'notes' cannot be read as Long");
    assertThatThrownBy(
            () -> old.rewrite().add(kryo, rows(env, kryo, List.of(StoredRow.of("", 1L)))))
        .hasMessageContaining("keys of table 'kryo'");
  }

  @Test
  void nothingIsOverwritten() throws Exception {
    StreamExecutionEnvironment env = OFFLINE.environment();
    Savepoint old = open(env);
    Files.writeString(folder.resolve("mine"), "text");

    assertThatThrownBy(() -> old.rewrite().add(NOTES, old.read(NOTES)))
        .hasMessageContaining("has a table 'notes' already");
    assertThatThrownBy(() -> SavepointBuilder.createBeside(env, Bank.NAME, opening))
        .hasMessageContaining("has 'bank' already");
    for (String path : List.of(opening, opening + "/new", opening + "/new/..")) {
      assertThatThrownBy(() -> old.rewrite().write(path)).hasMessageContaining("never changed");
    }
    for (Path path : List.of(folder, folder.resolve("mine"))) {
      assertThatThrownBy(() -> old.rewrite().write(path.toString()))
          .hasMessageContaining("already in use");
    }
  }

  @Test
  void aJobWithCheckpointingIsRefused() throws Exception {
    Savepoint old = open(CLUSTER.environment(HEAP));

    assertThatThrownBy(() -> old.read(NOTES)).hasMessageContaining("disableCheckpointing");
    assertThatThrownBy(() -> old.rewrite().write(target()))
        .hasMessageContaining("disableCheckpointing");
  }

  @Test
  void aCheckpointWithRecordsInFlightIsReadButNotRewritten() throws Exception {
    CheckpointMetadata metadata = SavepointLoader.loadSavepointMetadata(opening);
    OperatorState count =
        metadata.getOperatorStates().stream()
            .filter(state -> state.getOperatorUid().equals(Optional.of("count")))
            .findAny()
            .orElseThrow();
    var inFlight =
        new InputChannelStateHandle(
            new InputChannelInfo(0, 0),
            new ByteStreamStateHandle("record", new byte[8]),
            List.of(0L));
    count.putState(
        0,
        count.getState(0).toBuilder()
            .setInputChannelState(StateObjectCollection.singleton(inFlight))
            .build());
    Path unaligned = Files.createDirectory(folder.resolve("unaligned"));
    try (OutputStream out = Files.newOutputStream(unaligned.resolve("_metadata"))) {
      Checkpoints.storeCheckpointMetadata(metadata, out);
    }

    assertThat(OFFLINE.export(unaligned.toString(), Bank.NAME, NOTES)).hasSize(1);
    assertThatThrownBy(
            () ->
                Savepoint.open(OFFLINE.environment(), unaligned.toString(), Bank.NAME)
                    .rewrite()
                    .write(target()))
        .hasMessageContaining("would lose the records in flight");
  }

  private void create(StreamExecutionEnvironment env, List<StoredRow<String, Long>> accounts)
      throws IOException {
    SavepointBuilder.create(env, Bank.NAME)
        .add(ACCOUNTS, rows(env, ACCOUNTS, accounts))
        .write(target());
  }

  private static Savepoint open(StreamExecutionEnvironment env) throws IOException {
    return Savepoint.open(env, opening, Bank.NAME);
  }

  private String target() {
    return folder.resolve("target").toString();
  }
}
