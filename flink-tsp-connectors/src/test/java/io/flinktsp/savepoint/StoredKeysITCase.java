package io.flinktsp.savepoint;

import static io.flinktsp.savepoint.DepotScript.END;
import static io.flinktsp.savepoint.DepotScript.END_OUTCOMES;
import static io.flinktsp.savepoint.DepotScript.MIDDLE;
import static io.flinktsp.savepoint.DepotScript.MIDDLE_OUTCOMES;
import static io.flinktsp.savepoint.DepotScript.concat;
import static io.flinktsp.savepoint.DepotTables.LOTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.savepoint.Depot.Order;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Keys of every type that format version 1 stored are found again: in tables, timers, unreleased
 * transactions and windows, on either backend and with any number of shards.
 */
@Tag("long")
class StoredKeysITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);

  @AutoClose private final Stage stage = new Stage();
  @TempDir Path folder;

  /** A native snapshot restores only on the backend that wrote it. */
  @ParameterizedTest
  @CsvSource({
    "HEAP_1, HEAP, 1, 2",
    "HEAP_1, HEAP, 4, 3",
    "HEAP_1, ROCKSDB, 3, 1",
    "ROCKSDB_3, HEAP, 1, 1",
    "ROCKSDB_3, ROCKSDB, 1, 2",
    "ROCKSDB_3, ROCKSDB, 3, 3",
    "HEAP_CHECKPOINT, HEAP, 1, 1",
    "HEAP_CHECKPOINT, HEAP, 2, 2",
    "HEAP_CHECKPOINT, HEAP, 3, 3",
    "ROCKSDB_NATIVE, ROCKSDB, 1, 1",
    "ROCKSDB_NATIVE, ROCKSDB, 2, 2",
    "KRYO_HEAP, HEAP, 3, 3",
    "KRYO_HEAP, ROCKSDB, 1, 1",
    "KRYO_ROCKSDB, HEAP, 1, 1",
    "KRYO_ROCKSDB, ROCKSDB, 2, 2"
  })
  void aKeptSnapshotGoesOn(DepotSnapshot snapshot, Backend backend, int shards, int parallelism)
      throws Exception {
    stage.play(concat(MIDDLE, END));

    runToEnd(snapshot, snapshot.setup(backend, shards, parallelism).from(snapshot.kept()));

    assertAllOutput();
  }

  @Test
  void aSavepointAfterMoreEventsRestoresAgain() throws Exception {
    DepotSnapshot snapshot = DepotSnapshot.HEAP_1;
    stage.play(MIDDLE);
    String next;
    try (Job job = submit(snapshot, snapshot.setup(Backend.ROCKSDB, 3, 3).from(snapshot.kept()))) {
      DepotSnapshot.awaitOutput(job, stage, MIDDLE_OUTCOMES.size(), 0);
      next = job.stopWithSavepoint();
    }
    stage.play(END);

    runToEnd(snapshot, snapshot.setup(Backend.HEAP, 2, 1).from(next));

    assertAllOutput();
  }

  @Test
  void aSavepointBeforeAnyEventRestoresAgain() throws Exception {
    DepotSnapshot snapshot = DepotSnapshot.ROCKSDB_3;
    String next;
    try (Job job = submit(snapshot, snapshot.setup(Backend.HEAP, 2, 2).from(snapshot.kept()))) {
      DepotSnapshot.awaitOutput(job, stage, 0, 0);
      next = job.stopWithSavepoint();
    }
    stage.play(concat(MIDDLE, END));

    runToEnd(snapshot, snapshot.setup(Backend.ROCKSDB, 1, 1).from(next));

    assertAllOutput();
  }

  /** Each read of a native RocksDB savepoint opens a database, so only the rewrite reads that. */
  @ParameterizedTest
  @EnumSource(names = "ROCKSDB_NATIVE", mode = EnumSource.Mode.EXCLUDE)
  void everyTableIsRead(DepotSnapshot snapshot) throws Exception {
    assertThat(rowsOf(snapshot, snapshot.kept()))
        .containsExactlyInAnyOrderElementsOf(DepotScript.rowsBefore());
  }

  @ParameterizedTest
  @CsvSource({"HEAP_1, ROCKSDB, 1", "ROCKSDB_3, HEAP, 3", "ROCKSDB_NATIVE, ROCKSDB, 1"})
  void aRewriteOfOneTableLeavesAllElse(DepotSnapshot snapshot, Backend backend, int shards)
      throws Exception {
    String rewritten = folder.resolve("rewritten").toString();
    new Offline(CLUSTER, backend)
        .run(
            env -> {
              Savepoint old = Savepoint.open(env, snapshot.kept(), Depot.NAME);
              var raised =
                  old.read(LOTS.table())
                      .map(row -> row.withValue(row.value() + 1000), StoredRow.type(LOTS.table()));
              old.rewrite().replace(LOTS.table(), raised).write(rewritten);
            });
    stage.play(concat(MIDDLE, END));

    runToEnd(snapshot, snapshot.setup(backend, shards, 2).from(rewritten));

    // Each total has two digits, and a table that differs from it is named after it.
    String total = "^(?:buy|refund|audit) .* COMMITTED (\\d\\d)";
    assertOutput(
        concat(MIDDLE_OUTCOMES, END_OUTCOMES).stream()
            .map(line -> line.replaceFirst(total, "$0 lots=10$1"))
            .toList());
  }

  @Test
  void aKeptLogIsReplayedIntoASavepointThatGoesOn() throws Exception {
    DepotSnapshot snapshot = DepotSnapshot.ROCKSDB_3;
    CommandLog log = CommandLog.at(FormatOne.kept(DepotSnapshot.LOG).toString());
    List<CommandLog.Entry> entries = new ArrayList<>();
    log.forEach(entries::add);
    String rebuilt = folder.resolve("rebuilt").toString();
    new Offline(CLUSTER, Backend.HEAP)
        .run(
            env ->
                log.replay(
                    Savepoint.open(env, snapshot.kept(), Depot.NAME),
                    DepotTables.tables(),
                    Depot.FUNCTIONS,
                    rebuilt));
    stage.play(END);

    runToEnd(snapshot, snapshot.setup(Backend.HEAP, 2, 1).from(rebuilt));

    assertThat(entries)
        .contains(
            new CommandLog.Entry("buy", 125, Outcome.Status.DUPLICATE, new Order("b1", 1, 20)),
            new CommandLog.Entry("refund", 203, Outcome.Status.COMMITTED, new Order("s2", 2, 3)));
    assertThat(rowsOf(snapshot, rebuilt))
        .containsExactlyInAnyOrderElementsOf(DepotScript.rowsAfterMiddle());
    assertThat(stage.<String>values("outcomes")).containsExactlyInAnyOrderElementsOf(END_OUTCOMES);
  }

  @ParameterizedTest
  @EnumSource
  void twoRowsWithEqualKeysAreRead(Backend backend) throws Exception {
    String kept = FormatOne.kept(EqualKeys.folderName(backend)).toString();

    assertThat(new Offline(CLUSTER, Backend.HEAP).export(kept, EqualKeys.NAME, EqualKeys.TOTALS))
        .containsExactlyInAnyOrder(
            StoredRow.of(BigInteger.ONE, 10L),
            StoredRow.of(BigInteger.ONE, 200L),
            StoredRow.of(BigInteger.valueOf(77), 3000L));
  }

  @ParameterizedTest
  @EnumSource
  void aUsersRecordsAreRead(Backend backend) throws Exception {
    String kept = FormatOne.kept(ShopAccounts.folderName(backend)).toString();
    try (Release release = ShopAccounts.firstRelease(folder)) {
      Table<String, ?> accounts = ShopAccounts.table(release.load(ShopAccounts.CLASS));
      Offline.Steps read =
          env ->
              stage.sink(
                  "rows",
                  Savepoint.open(env, kept, ShopAccounts.NAME)
                      .read(accounts)
                      .map(row -> row.key() + " " + row.value(), Types.STRING));
      try (Job job = release.submit(CLUSTER, new Offline(CLUSTER, Backend.HEAP).config(), read)) {
        job.awaitSuccess();
      }
    }

    assertThat(stage.values("rows"))
        .containsExactlyInAnyOrder(
            "ann Account[balance=100]",
            "bob Account[balance=-20]",
            "cy Account[balance=0]",
            "dan Account[balance=5000000000]");
  }

  /** Leaves its files under {@code target}, from where those of a new version can be kept. */
  @ParameterizedTest
  @EnumSource
  void theDepotsGeneratorWritesNoPaths(DepotSnapshot snapshot) throws Exception {
    snapshot.generate(CLUSTER, folder);
  }

  @ParameterizedTest
  @EnumSource
  void theOtherGeneratorsWriteNoPaths(Backend backend) throws Exception {
    EqualKeys.generate(CLUSTER, backend);
    try (Release release = ShopAccounts.firstRelease(folder)) {
      ShopAccounts.generate(CLUSTER, release, backend);
    }
  }

  private Job submit(DepotSnapshot snapshot, Setup setup) throws Exception {
    Optional<Path> log = snapshot.log(folder.resolve("log"));
    return CLUSTER.submit(Depot.addTo(CLUSTER.environment(setup), stage, log));
  }

  private void runToEnd(DepotSnapshot snapshot, Setup setup) throws Exception {
    stage.end();
    try (Job job = submit(snapshot, setup)) {
      job.awaitSuccess();
    }
  }

  private void assertAllOutput() {
    assertOutput(concat(MIDDLE_OUTCOMES, END_OUTCOMES));
  }

  private void assertOutput(List<String> outcomes) {
    assertThat(stage.<String>values("outcomes")).containsExactlyInAnyOrderElementsOf(outcomes);
    assertThat(stage.<String>values("windows"))
        .containsExactlyInAnyOrderElementsOf(DepotScript.windowResults());
  }

  /** Reads all of the depot's tables in one job. */
  private List<String> rowsOf(DepotSnapshot snapshot, String path) throws Exception {
    new Offline(CLUSTER, Backend.HEAP)
        .with(CoreOptions.DEFAULT_PARALLELISM, 1)
        .with(PipelineOptions.FORCE_KRYO, snapshot.forcesKryo())
        .run(
            env -> {
              Savepoint savepoint = Savepoint.open(env, path, Depot.NAME);
              List<DataStream<String>> tables = new ArrayList<>();
              for (Table<?, ?> table : DepotTables.tables()) {
                tables.add(lines(savepoint, table));
              }
              stage.sink("rows", Depot.union(tables));
            });
    return stage.values("rows");
  }

  private static <K, V> DataStream<String> lines(Savepoint savepoint, Table<K, V> table)
      throws IOException {
    String name = table.name();
    return savepoint
        .read(table)
        .map(
            row ->
                "%s %s %s%s"
                    .formatted(
                        name,
                        DepotTables.named(name).itemOf(row.key()),
                        row.value(),
                        row.deadline() == null ? "" : " " + row.deadline()),
            Types.STRING);
  }
}
