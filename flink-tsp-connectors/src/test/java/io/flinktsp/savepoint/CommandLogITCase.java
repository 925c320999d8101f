package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.FlowJob;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Flow;
import io.flinktsp.oracle.FlowInterpreter;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.ModelTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A savepoint and the command log after it rebuild a later savepoint's tables. */
@Tag("long")
class CommandLogITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(2, 2);

  /** Past the magic, the version and the frame's mark. */
  private static final int FIRST_POSITION_OFFSET = 9;

  private static final Flow FLOW = new Flow(0, true, 5, 2, 3, Integer.MAX_VALUE, 2);
  private static final Table<?, ?> LONGS = ModelTable.at(0).table();
  private static final Table<?, ?> WHOLE = ModelTable.at(ModelTable.WHOLE).table();

  @TempDir Path folder;

  private final Offline offline = Offline.onAnyBackend(CLUSTER);

  @ParameterizedTest(name = "{0} order, {1} shards on {2}, logging {3}")
  @CsvSource({"TIMESTAMP, 1, ROCKSDB, ALL", "ARRIVAL, 2, HEAP, BORDER"})
  void aReplayRebuildsTheTablesWhateverOrderCameAbout(
      TspOptions.Order order, int shards, Backend backend, LogScope scope) throws Exception {
    Setup setup =
        Setup.on(backend)
            .parallelism(2)
            .restarts(1)
            .set(TspOptions.ORDER, order)
            .set(TspOptions.SHARDS, shards)
            .set(TspOptions.RUN_LATE_EVENTS, true);
    List<Cue> script =
        FLOW.adapt(
            new Generator(5)
                .programs(900)
                .abortPercent(2)
                .latePercent(3)
                .orderKeys(Generator.OrderKeys.NONE)
                .watermarkSpacing(20)
                .script());
    CommandLog log = CommandLog.at(folder.resolve("log").toString());
    List<String> savepoints = new ArrayList<>();
    try (Stage stage = new Stage()) {
      for (List<Cue> part : List.of(script.subList(0, 400), script.subList(400, 900))) {
        StreamExecutionEnvironment env =
            CLUSTER.environment(savepoints.isEmpty() ? setup : setup.from(savepoints.get(0)));
        log.record(FlowJob.addTo(env, stage, FLOW, scope));
        try (Job job = CLUSTER.submit(env)) {
          savepoints.add(FlowJob.playAndStop(job, stage, part));
        }
      }
    }
    String rebuilt = folder.resolve("rebuilt").toString();

    new Offline(CLUSTER, backend)
        .run(
            env ->
                log.replay(
                    Savepoint.open(env, savepoints.get(0), FlowJob.NAME),
                    List.of(FlowInterpreter.tables()),
                    List.copyOf(
                        new FlowInterpreter(FLOW, FlowJob.INPUTS, Interpreter.Probe.NONE)
                            .borders()),
                    rebuilt));

    for (Table<?, ?> table : List.of(LONGS, WHOLE)) {
      assertThat(rows(rebuilt, table))
          .isEqualTo(rows(savepoints.get(1), table))
          .isNotEqualTo(rows(savepoints.get(0), table));
    }
    List<CommandLog.Entry> entries = new ArrayList<>();
    log.forEach(entries::add);
    assertThat(entries.stream().anyMatch(entry -> entry.function().equals("late")))
        .isEqualTo(scope == LogScope.ALL);
    assertThat(entries)
        .filteredOn(entry -> entry.function().equals("follow-up"))
        .isNotEmpty()
        .allMatch(entry -> (entry.event() != null) == (scope == LogScope.ALL));
  }

  @Test
  void aLogThatCannotBeTrustedLeavesNoSavepoint() throws Exception {
    Path files = folder.resolve("log");
    String start = recordPayments(files, 10);
    String otherRun = recordPayments(folder.resolve("other log"), 11);
    List<Path> parts = inLogOrder(files);
    CommandLog log = CommandLog.at(files.toString());
    assertThat(parts).hasSize(3);
    byte[] last = Files.readAllBytes(parts.get(2));

    assertThat(failureOf(log, otherRun, Bank.PAY))
        .contains("is not of the run that took the savepoint");
    var refusing =
        TransactionFunction.named("pay", Bank.Payment.class)
            .preProcess((p, keys) -> {})
            .procedure((p, tx) -> tx.abort("no"));
    assertThat(failureOf(log, start, refusing))
        .contains("the log has 'pay' COMMITTED at 2, and the replay has 'pay' REJECTED at 2");
    for (int at = 0; at < last.length; at++) {
      Files.write(parts.get(2), Arrays.copyOf(last, at));
      assertThatThrownBy(
              () ->
                  log.forEach(
                      entry -> {
                        throw new AssertionError("Half applied");
                      }))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("cut short");
      byte[] damaged = last.clone();
      damaged[at] ^= 0x10;
      Files.write(parts.get(2), damaged);
      assertThatThrownBy(
              () ->
                  log.forEach(
                      entry -> {
                        throw new AssertionError("Half applied");
                      }))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("command log");
    }
    Files.write(parts.get(2), Arrays.copyOf(last, last.length - 1));
    assertThat(failureOf(log, start, Bank.PAY)).contains(parts.get(2) + " is cut short");
    Files.write(parts.get(2), last);
    byte[] middle = Files.readAllBytes(parts.get(1));
    Files.delete(parts.get(1));
    assertThat(failureOf(log, start, Bank.PAY)).contains("block 1 is missing");

    Files.write(parts.get(1), middle);
    Files.delete(parts.get(0));
    offline.run(env -> replay(env, log, start, Bank.PAY));
    assertThat(rows(folder.resolve("rebuilt").toString(), "bank", Bank.ACCOUNTS))
        .containsEntry("ann", 30L);
  }

  @Test
  void aRewriteTurnsATableIntoAnUnpartitionedOneAndBack() throws Exception {
    Table<Long, String> whole = Bank.NOTES.unpartitioned();
    List<StoredRow<Long, String>> notes =
        LongStream.range(0, 50).mapToObj(key -> new StoredRow<>(key, "note " + key, null)).toList();
    String first = folder.resolve("first").toString();
    String second = folder.resolve("second").toString();
    offline.run(
        env ->
            SavepointBuilder.create(env, "notes")
                .add(whole, Offline.rows(env, whole, notes))
                .write(first));
    offline.run(
        env -> {
          Savepoint old = Savepoint.open(env, first, "notes");
          old.rewrite().replace(Bank.NOTES, old.read(whole)).write(second);
        });

    assertThat(offline.export(second, "notes", Bank.NOTES))
        .containsExactlyInAnyOrderElementsOf(notes);
    assertThat(offline.export(first, "notes", Bank.NOTES))
        .containsExactlyInAnyOrderElementsOf(notes);
  }

  /** Logs three deposits in a file each, and returns a savepoint from after the first. */
  private String recordPayments(Path files, long amount) throws Exception {
    try (Stage stage = new Stage()) {
      StreamExecutionEnvironment env = CLUSTER.environment(Setup.on(Backend.HEAP));
      TransactionalOperator bank =
          TransactionalOperator.builder(Bank.NAME)
              .tables(Bank.ACCOUNTS)
              .input(stage.source(env, 0, Bank.PAY.eventType()), Bank.PAY)
              .logCommands(LogScope.BORDER)
              .build();
      stage.sink("paid", bank.outcomes(Bank.PAY));
      CommandLog.at(files.toString()).record(bank);
      try (Job job = CLUSTER.submit(env)) {
        List<String> savepoints = new ArrayList<>();
        for (int time = 1; time <= 3; time++) {
          int count = time;
          // After a checkpoint with nothing to write, Flink draws a new name for the next file.
          job.checkpoint();
          stage.play(Bank.pay("id " + time, "", "ann", amount, time), new Cue.Watermark(time));
          job.await("the deposit", () -> stage.values("paid").size() == count);
          savepoints.add(time < 3 ? job.savepoint() : job.stopWithSavepoint());
        }
        return savepoints.get(0);
      }
    }
  }

  /** Sorts a log's files by the number of their first block, since their names have no order. */
  private static List<Path> inLogOrder(Path files) throws IOException {
    Map<Long, Path> parts = new TreeMap<>();
    try (DirectoryStream<Path> listed = Files.newDirectoryStream(files, "*.log")) {
      for (Path file : listed) {
        parts.put(ByteBuffer.wrap(Files.readAllBytes(file)).getLong(FIRST_POSITION_OFFSET), file);
      }
    }
    return List.copyOf(parts.values());
  }

  private String failureOf(CommandLog log, String savepoint, TransactionFunction<?, ?> function)
      throws Exception {
    String failure = offline.failure(env -> replay(env, log, savepoint, function));
    assertThat(folder.resolve("rebuilt").resolve("_metadata")).doesNotExist();
    return failure;
  }

  private void replay(
      StreamExecutionEnvironment env,
      CommandLog log,
      String savepoint,
      TransactionFunction<?, ?> function)
      throws IOException {
    log.replay(
        Savepoint.open(env, savepoint, Bank.NAME),
        List.of(Bank.ACCOUNTS),
        List.of(function),
        folder.resolve("rebuilt").toString());
  }

  private Map<Object, Object> rows(String savepoint, Table<?, ?> table) throws Exception {
    return rows(savepoint, FlowJob.NAME, table);
  }

  private Map<Object, Object> rows(String savepoint, String operator, Table<?, ?> table)
      throws Exception {
    return offline.export(savepoint, operator, table).stream()
        .collect(Collectors.toMap(StoredRow::key, StoredRow::value));
  }
}
