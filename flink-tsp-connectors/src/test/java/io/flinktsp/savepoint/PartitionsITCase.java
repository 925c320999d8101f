package io.flinktsp.savepoint;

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
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Partitioned tables in savepoints, on a cluster. */
class PartitionsITCase {
  public record LineKey(String shop, UUID order, int number) {}

  public record Line(BigDecimal amount, List<String> tags) {}

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final String NAME = "orders";
  private static final int SHOPS = 6;
  private static final int LINES_EACH = 300;
  private static final UUID ORDER = new UUID(3, 4);
  private static final Table<LineKey, Line> PLAIN = Table.of("lines", LineKey.class, Line.class);
  private static final Table<LineKey, Line> BY_SHOP = PLAIN.partitionedBy("shop");

  @AutoClose private final Stage stage = new Stage();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "plain, shop, HEAP, ROCKSDB",
    "shop, shop, ROCKSDB, ROCKSDB",
    "shop, order, ROCKSDB, ROCKSDB",
    "order, all, ROCKSDB, HEAP",
    "all, shop, HEAP, HEAP"
  })
  void aLoadedTableGoesOnWithOtherPartitionsBackendsAndShards(
      String loaded, String running, Backend first, Backend second) throws Exception {
    Table<LineKey, Line> table = partitioned(running);
    String savepoint = load(partitioned(loaded), SHOPS, LINES_EACH);
    IntStream.range(0, SHOPS).forEach(shop -> stage.play(new Cue.Send(0, shop, 10 + 10 * shop)));
    stage.play(new Cue.Watermark(35));

    try (Job job =
        submit(
            table,
            Setup.on(first)
                .set(TspOptions.SHARDS, 3)
                .set(TspOptions.CACHE_ROWS, 8)
                .from(savepoint))) {
      job.await("three copies", () -> stage.isRead(1) && stage.values("outcomes").size() == 3);
      savepoint = job.stopWithSavepoint();
    }
    stage.play(new Cue.Watermark(100));
    try (Job job = submit(table, Setup.on(second).set(TspOptions.SHARDS, 2).from(savepoint))) {
      job.await("all copies", () -> stage.values("outcomes").size() == SHOPS);
      savepoint = job.stopWithSavepoint();
    }

    // Each shop has added up those before it, and the first has got the last one's sum on top.
    assertThat(new Offline(CLUSTER, second).export(savepoint, NAME, table))
        .hasSameSizeAs(rows(SHOPS, LINES_EACH))
        .allSatisfy(
            row -> {
              int shop = Integer.parseInt(row.key().shop());
              assertThat(row.value())
                  .isEqualTo(line(row.key().number() * (shop == 0 ? SHOPS + 1L : shop + 1L)));
            });
  }

  @Test
  void aCheckpointAfterOneWriteIsSmall() throws Exception {
    String savepoint = load(BY_SHOP, 1, 100_000);
    Setup setup =
        Setup.on(Backend.ROCKSDB)
            .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(1))
            .from(savepoint);
    var env = CLUSTER.environment(setup);
    var put =
        TransactionFunction.named("put", Long.class)
            .preProcess((number, keys) -> keys.writePartition(BY_SHOP, "0"))
            .procedure(
                (number, tx) ->
                    tx.put(BY_SHOP, new LineKey("0", ORDER, number.intValue()), line(1)));
    stage.sink(
        "outcomes",
        TransactionalOperator.builder(NAME)
            .tables(BY_SHOP)
            .input(stage.source(env, 0, Types.LONG), put)
            .build()
            .outcomes(put));

    try (Job job = CLUSTER.submit(env)) {
      job.checkpoint();
      job.checkpoint();
      stage.play(new Cue.Send(0, 50_000L, 1), new Cue.Watermark(1));
      job.await("the write", () -> stage.values("outcomes").size() == 1);
      job.checkpoint();

      var last = job.lastCheckpoint();
      assertThat(last.getStateSize()).isGreaterThan(500_000);
      assertThat(last.getCheckpointedSize()).isLessThan(200_000);
    }
  }

  @Test
  void aKeyThatIsLoadedTwiceIsNamed() throws Exception {
    List<StoredRow<LineKey, Line>> rows = new ArrayList<>(rows(1, LINES_EACH));
    rows.add(rows.get(7));

    assertThat(
            new Offline(CLUSTER, Backend.HEAP)
                .failure(
                    env ->
                        SavepointBuilder.create(env, NAME)
                            .add(BY_SHOP, Offline.rows(env, BY_SHOP, rows))
                            .write(folder.resolve("twice").toString())))
        .contains("number=7] of table 'lines' is given twice");
  }

  /** Each event adds the lines of its shop to those of the next. */
  private Job submit(Table<LineKey, Line> table, Setup setup) throws Exception {
    int components = table.partition().orElseThrow().size();
    var copy =
        TransactionFunction.named("copy", Integer.class)
            .preProcess(
                (shop, keys) ->
                    keys.readPartition(table, partitionOf(shop, components))
                        .writePartition(table, partitionOf((shop + 1) % SHOPS, components)))
            .procedure(
                (shop, tx) ->
                    tx.range(table, "" + shop, ORDER).descending().stream()
                        .forEach(
                            row -> {
                              LineKey key =
                                  new LineKey(
                                      "" + (shop + 1) % SHOPS, ORDER, row.getKey().number());
                              Line old = tx.get(table, key);
                              tx.put(
                                  table,
                                  key,
                                  new Line(old.amount().add(row.getValue().amount()), old.tags()));
                            }));
    var env = CLUSTER.environment(setup);
    stage.sink(
        "outcomes",
        TransactionalOperator.builder(NAME)
            .tables(table)
            .input(stage.source(env, 0, Types.INT), copy)
            .build()
            .outcomes(copy));
    return CLUSTER.submit(env);
  }

  private static Object[] partitionOf(int shop, int components) {
    return Arrays.copyOf(new Object[] {"" + shop, ORDER}, components);
  }

  private String load(Table<LineKey, Line> table, int shops, int linesEach) throws Exception {
    String path = folder.resolve("loaded").toString();
    new Offline(CLUSTER, Backend.ROCKSDB)
        .run(
            env ->
                SavepointBuilder.create(env, NAME)
                    .add(
                        table,
                        env.fromSequence(0, (long) shops * linesEach - 1)
                            .map(index -> row(index, linesEach), StoredRow.type(table)))
                    .write(path));
    return path;
  }

  private static List<StoredRow<LineKey, Line>> rows(int shops, int linesEach) {
    return LongStream.range(0, (long) shops * linesEach)
        .mapToObj(index -> row(index, linesEach))
        .toList();
  }

  private static StoredRow<LineKey, Line> row(long index, int linesEach) {
    return StoredRow.of(
        new LineKey("" + index / linesEach, ORDER, (int) (index % linesEach)),
        line(index % linesEach));
  }

  private static Line line(long cents) {
    return new Line(BigDecimal.valueOf(cents, 2), new ArrayList<>(List.of("tag")));
  }

  private static Table<LineKey, Line> partitioned(String by) {
    return switch (by) {
      case "plain" -> PLAIN;
      case "shop" -> BY_SHOP;
      case "order" -> PLAIN.partitionedBy("shop", "order");
      default -> PLAIN.unpartitioned();
    };
  }
}
