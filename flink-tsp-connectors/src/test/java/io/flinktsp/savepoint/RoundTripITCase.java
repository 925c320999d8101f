package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.ProgramJob;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Twist;
import io.flinktsp.oracle.Program.Verb;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Load, run, savepoint, rewrite, restore with other shards, and export give the serial result. */
class RoundTripITCase {
  private static final String OPERATOR = "programs";
  private static final int KEYS = 40;
  private static final int TABLES = ModelTable.ALL.size();

  /** The others, with every kind of key and value between them, must come through untouched. */
  private static final List<Integer> REWRITTEN = List.of(1, 5);

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);

  @AutoClose private final Stage stage = new Stage();
  @TempDir Path folder;

  private final Generator generator = new Generator(7).programs(1_200).keys(KEYS).latePercent(2);
  private final ProgramJob programs = new ProgramJob(CLUSTER, 2, false);

  /** The script as the oracle plays it: with programs that do what loading and rewriting do. */
  private final List<Cue> told = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"HEAP, 1, 3", "ROCKSDB, 2, 1"})
  void tablesAndOutcomesAreThoseOfASerialRun(Backend backend, int shardsBefore, int shardsAfter)
      throws Exception {
    List<Cue> script = generator.script();
    int half = afterWatermarkFrom(script, script.size() / 2);
    Setup setup = Setup.on(backend).set(TspOptions.CACHE_ROWS, 20).parallelism(2);
    Offline offline = new Offline(CLUSTER, backend);

    String loaded = folder.resolve("loaded").toString();
    offline.run(env -> load(env).write(loaded));

    String stopped;
    try (Job job = programs.start(setup.set(TspOptions.SHARDS, shardsBefore).from(loaded), stage)) {
      programs.play(job, stage, script.subList(0, half));
      stopped = job.stopWithSavepoint();
    }
    told.addAll(script.subList(0, half));
    assertThat(export(offline, stopped)).isEqualTo(serialRows());

    String rewritten = folder.resolve("rewritten").toString();
    offline.run(env -> rewrite(Savepoint.open(env, stopped, OPERATOR)).write(rewritten));

    String drained;
    try (Job job =
        programs.start(setup.set(TspOptions.SHARDS, shardsAfter).from(rewritten), stage)) {
      programs.play(job, stage, script.subList(half, script.size()));
      drained = job.drain();
    }
    told.addAll(script.subList(half, script.size()));
    told.add(new Cue.Watermark(Long.MAX_VALUE));

    assertThat(stage.restoredUnreleased()).isPositive();
    assertThat(export(offline, drained)).isEqualTo(serialRows());
    Verdict.assertSame(
        stage.values("verdicts"),
        SerialExecutor.verdictsOf(told).stream().filter(verdict -> verdict.id() >= 0).toList());
  }

  private SavepointBuilder load(StreamExecutionEnvironment env) {
    SavepointBuilder builder = SavepointBuilder.create(env, OPERATOR);
    for (int table = 0; table < TABLES; table++) {
      builder = load(env, builder, table, ModelTable.ALL.get(table));
    }
    return builder;
  }

  private <K, V> SavepointBuilder load(
      StreamExecutionEnvironment env, SavepointBuilder builder, int index, ModelTable<K, V> model) {
    List<StoredRow<K, V>> rows = new ArrayList<>();
    for (int key = 0; key < generator.keysOf(index); key += 2) {
      long number = 53L * (key + 1);
      rows.add(StoredRow.of(model.key(key), model.value(number)));
      told.add(put(index, key, number, Long.MIN_VALUE + 1));
    }
    return builder.add(model.table(), Offline.rows(env, model.table(), rows));
  }

  /** Tells the oracle too, just before the watermark at which the savepoint was taken. */
  private SavepointBuilder rewrite(Savepoint old) throws IOException {
    SerialExecutor serial = serial();
    int last = told.size() - 1;
    long frontier = ((Cue.Watermark) told.get(last)).timestamp();
    SavepointBuilder builder = old.rewrite();
    for (int table : REWRITTEN) {
      builder = rewrite(old, builder, table);
      for (int key = 0; key < generator.keysOf(table); key++) {
        if (serial.row(table, key) != Program.MISSING) {
          told.add(last, put(table, key, changed(serial.row(table, key)), frontier));
        }
      }
    }
    return builder;
  }

  private static <K, V> SavepointBuilder rewrite(Savepoint old, SavepointBuilder builder, int index)
      throws IOException {
    Table<K, V> table = RoundTripITCase.<K, V>model(index).table();
    return builder.replace(
        table,
        old.read(table)
            .map(
                row -> {
                  ModelTable<K, V> model = model(index);
                  return row.withValue(model.value(changed(model.number(row.value()))));
                },
                StoredRow.type(table)));
  }

  /** Multiples of 53 break no invariant. */
  private static long changed(long number) {
    return 53 * (number % 1000);
  }

  private List<String> export(Offline offline, String path) throws Exception {
    try (Stage rows = new Stage()) {
      offline.run(
          env -> {
            Savepoint savepoint = Savepoint.open(env, path, OPERATOR);
            for (int table = 0; table < TABLES; table++) {
              rows.sink("table " + table, savepoint.read(model(table).table()));
            }
          });
      List<String> lines = new ArrayList<>();
      for (int table = 0; table < TABLES; table++) {
        ModelTable<Object, Object> model = model(table);
        for (StoredRow<Object, Object> row :
            rows.<StoredRow<Object, Object>>values("table " + table)) {
          lines.add(line(table, row.key(), model.number(row.value())));
        }
      }
      return lines.stream().sorted().toList();
    }
  }

  private List<String> serialRows() {
    SerialExecutor serial = serial();
    List<String> lines = new ArrayList<>();
    for (int table = 0; table < TABLES; table++) {
      for (int key = 0; key < generator.keysOf(table); key++) {
        if (serial.row(table, key) != Program.MISSING) {
          lines.add(line(table, model(table).key(key), serial.row(table, key)));
        }
      }
    }
    assertThat(lines).hasSizeGreaterThan(KEYS);
    return lines.stream().sorted().toList();
  }

  private SerialExecutor serial() {
    SerialExecutor serial = new SerialExecutor();
    told.forEach(serial::play);
    return serial;
  }

  private static String line(int table, Object key, long number) {
    return Arrays.deepToString(new Object[] {table, key.getClass(), key, number});
  }

  /** Returns a program that writes a row after all others of its timestamp. */
  private static Cue put(int table, int key, long number, long timestamp) {
    var write = new Instruction(Verb.PUT, table, key, Declared.WRITE, (int) number);
    return new Cue.Send(0, new Program(-1, Long.MAX_VALUE, Twist.NONE, List.of(write)), timestamp);
  }

  /** Returns the position after the next watermark that moves time on. */
  private static int afterWatermarkFrom(List<Cue> script, int start) {
    long highest = Long.MIN_VALUE;
    for (int at = 0; ; at++) {
      if (script.get(at) instanceof Cue.Watermark watermark && watermark.timestamp() > highest) {
        highest = watermark.timestamp();
        if (at >= start) {
          return at + 1;
        }
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static <K, V> ModelTable<K, V> model(int index) {
    return (ModelTable<K, V>) ModelTable.ALL.get(index);
  }
}
