package io.flinktsp.savepoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Batching;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What dataflows stored in format version 1 stays good: timers, an unpartitioned table, a window,
 * an open batch, and a command log. Names and types in here can therefore not change.
 */
class StoredFlowsITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);

  private static final String NAME = "shop";
  private static final Table<String, Long> STOCK =
      Table.of("stock", String.class, Long.class).withDefault(0L).unpartitioned();
  private static final SlidingWindow<String> LATEST =
      SlidingWindow.ofCount("latest", Types.STRING, 2, 2);

  private static final TransactionFunction<String, Outcome<String, String>> SPOIL =
      TransactionFunction.named("spoil", Types.STRING)
          .preProcess((item, keys) -> keys.writeAll(STOCK))
          .procedure(
              Types.STRING,
              (item, tx) -> {
                tx.put(STOCK, item, tx.get(STOCK, item) - 1);
                return tx.scan(STOCK).map(row -> row.getKey() + row.getValue()).toList().toString();
              });

  private static final TransactionFunction<String, Outcome<String, String>> DELIVER =
      TransactionFunction.named("deliver", Types.STRING)
          .preProcess((item, keys) -> keys.writeAll(STOCK))
          .batched(Batching.byCount(3, Duration.ofMillis(500)))
          .owns(LATEST)
          .schedules(SPOIL, Duration.ofMillis(100))
          .procedure(
              Types.STRING,
              (item, tx) -> {
                tx.put(STOCK, item, tx.get(STOCK, item) + 10);
                tx.append(LATEST, item);
                tx.schedule(SPOIL, item, Duration.ofMillis(100));
                return tx.contents(LATEST).toString();
              });

  /** Leaves three timers, c staged in the window, and d in an open batch. */
  private static final List<Cue> BEFORE =
      List.of(
          deliver("a", 1),
          deliver("b", 2),
          deliver("c", 3),
          deliver("d", 4),
          new Cue.Watermark(10));

  private static final List<Cue> AFTER =
      List.of(deliver("a", 20), deliver("e", 30), new Cue.Watermark(110));

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"HEAP, 1", "ROCKSDB, 3"})
  void aKeptSavepointGoesOn(Backend backend, int shards) throws Exception {
    Setup setup = Setup.on(backend).set(TspOptions.SHARDS, shards).from(kept("flows"));
    try (Stage stage = new Stage()) {
      stage.play(AFTER);
      stage.end();
      try (Job job = CLUSTER.submit(job(setup, stage, folder))) {
        job.awaitSuccess();
      }

      assertThat(stage.values("deliver")).containsExactly("d [c, d]", "a [c, d]", "e [a, e]");
      assertThat(stage.values("spoil"))
          .containsExactly(
              "a [a19, b10, c10, d10, e10]",
              "b [a19, b9, c10, d10, e10]",
              "c [a19, b9, c9, d10, e10]",
              "d [a19, b9, c9, d9, e10]",
              "a [a18, b9, c9, d9, e10]",
              "e [a18, b9, c9, d9, e9]");
    }
  }

  @Test
  void aKeptLogIsReadAndReplayed() throws Exception {
    CommandLog log = CommandLog.at(kept("flows-log"));
    List<CommandLog.Entry> entries = new ArrayList<>();
    log.forEach(entries::add);
    Offline offline = new Offline(CLUSTER, Backend.HEAP);
    String rebuilt = folder.resolve("rebuilt").toString();
    offline.run(
        env ->
            log.replay(
                Savepoint.open(env, kept("flows"), NAME),
                List.of(STOCK),
                List.of(DELIVER),
                rebuilt));

    assertThat(entries)
        .contains(
            new CommandLog.Entry("deliver", 20, Outcome.Status.COMMITTED, "a"),
            new CommandLog.Entry("spoil", 103, Outcome.Status.COMMITTED, "c"));
    assertThat(offline.export(rebuilt, NAME, STOCK))
        .map(row -> row.key() + row.value())
        .containsExactlyInAnyOrder("a19", "b9", "c9", "d10", "e10");
  }

  /** Leaves its files under {@code target}, from where those of a new version can be kept. */
  @Test
  void theGeneratorWritesNoPaths() throws Exception {
    Path savepoint = Path.of("target", "generated-savepoints", "flows");
    Path log = savepoint.resolveSibling("flows-log").toAbsolutePath();
    FileUtils.deleteDirectory(savepoint.toFile());
    FileUtils.deleteDirectory(log.toFile());
    Setup setup =
        Setup.on(Backend.HEAP)
            .set(TspOptions.SHARDS, 2)
            .set(CheckpointingOptions.FS_SMALL_FILE_THRESHOLD, MemorySize.ZERO);
    try (Stage stage = new Stage()) {
      String first = playAndStop(setup, stage, BEFORE, log);
      FormatOne.keep(first, savepoint);
      playAndStop(setup.from(first), stage, AFTER, log);
    }

    try (Stream<Path> state = Files.list(savepoint);
        Stream<Path> commands = Files.list(log)) {
      assertThat(Stream.concat(state, commands).toList())
          .hasSizeGreaterThan(4)
          .allSatisfy(
              file ->
                  assertThat(Files.readString(file, ISO_8859_1))
                      .doesNotContain("file:", "flink-tsp-test"));
    }
  }

  private static String playAndStop(Setup setup, Stage stage, List<Cue> cues, Path log)
      throws Exception {
    stage.play(cues);
    try (Job job = CLUSTER.submit(job(setup, stage, log))) {
      job.await("the source to catch up", () -> stage.isRead(1));
      job.await(
          "the last watermark's work",
          () -> !stage.values(cues.equals(BEFORE) ? "deliver" : "spoil").isEmpty());
      return job.stopWithSavepoint();
    }
  }

  private static StreamExecutionEnvironment job(Setup setup, Stage stage, Path log)
      throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    TransactionalOperator shop =
        TransactionalOperator.builder(NAME)
            .tables(STOCK)
            .input(stage.source(env, 0, Types.STRING), DELIVER)
            .logCommands(LogScope.ALL)
            .build();
    CommandLog.at(log.toString()).record(shop);
    for (var function : List.of(DELIVER, SPOIL)) {
      stage.sink(
          function.name(),
          shop.outcomes(function)
              .map(o -> o.event() + " " + o.result(), Types.STRING)
              .setParallelism(1));
    }
    return env;
  }

  private static Cue deliver(String item, long timestamp) {
    return new Cue.Send(0, item, timestamp);
  }

  private static String kept(String name) throws Exception {
    return FormatOne.kept(name).toString();
  }
}
