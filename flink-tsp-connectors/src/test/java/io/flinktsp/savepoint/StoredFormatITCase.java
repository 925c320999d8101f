package io.flinktsp.savepoint;

import static io.flinktsp.savepoint.FormatOne.LASTING_SESSIONS;
import static io.flinktsp.savepoint.FormatOne.SESSIONS;
import static io.flinktsp.savepoint.FormatOne.visit;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Savepoints of format version 1 stay good: to restore, to read and to rewrite. */
class StoredFormatITCase {
  private static final Setup HEAP = Setup.on(Backend.HEAP);

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final Offline OFFLINE = new Offline(CLUSTER, Backend.HEAP);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"blocks-1, HEAP, 2", "blocks-2, ROCKSDB, 1", "rows-1, ROCKSDB, 2", "rows-2, HEAP, 1"})
  void aKeptSavepointRestores(String name, Backend backend, int shards) throws Exception {
    Setup setup = Setup.on(backend).set(TspOptions.SHARDS, shards);

    assertGoesOn(setup.from(FormatOne.kept(name).toString()));
  }

  /** Leaves its savepoints under {@code target}, from where those of a new version can be kept. */
  @ParameterizedTest
  @CsvSource({"blocks-1, HEAP, 1", "blocks-2, HEAP, 2", "rows-1, ROCKSDB, 1", "rows-2, ROCKSDB, 2"})
  void theGeneratorWritesNoPaths(String name, Backend backend, int shards) throws Exception {
    Path generated = Path.of("target", "generated-savepoints", name);
    FileUtils.deleteDirectory(generated.toFile());

    FormatOne.generate(CLUSTER, Setup.on(backend).set(TspOptions.SHARDS, shards), generated);

    assertThat(filesOf(generated))
        .hasSize(1 + shards)
        .allSatisfy(
            file ->
                assertThat(Files.readString(file, ISO_8859_1))
                    .doesNotContain("file:", "flink-tsp-test"));
  }

  @Test
  void aNewerVersionIsRefused() throws Exception {
    String one = headerStart(1);
    for (Path file : filesOf(FormatOne.kept("rows-2"))) {
      String bytes = Files.readString(file, ISO_8859_1);
      Files.writeString(
          folder.resolve(file.getFileName()), bytes.replace(one, headerStart(3)), ISO_8859_1);
    }
    String refusal = "format version 3, but this release of flink-tsp reads versions 1 to 2";

    assertThatThrownBy(() -> FormatOne.goOn(CLUSTER, HEAP.from(folder.toString()), SESSIONS))
        .hasStackTraceContaining(refusal);
    assertThatThrownBy(() -> OFFLINE.export(folder.toString(), FormatOne.NAME, FormatOne.ACCOUNTS))
        .hasStackTraceContaining(refusal);
    String beside = folder + "-rewritten";
    assertThat(
            OFFLINE.failure(
                env ->
                    Savepoint.open(env, folder.toString(), FormatOne.NAME).rewrite().write(beside)))
        .contains(refusal);
  }

  @ParameterizedTest
  @CsvSource({"blocks-2, HEAP", "rows-1, ROCKSDB"})
  void aRewriteKeepsDeadlinesAndPendingReads(String name, Backend backend) throws Exception {
    try (Stage stage = new Stage()) {
      new Offline(CLUSTER, backend)
          .run(
              env -> {
                Savepoint old = open(env, name);
                DataStream<StoredRow<String, String>> sessions = old.read(SESSIONS);
                stage.sink("sessions", sessions);
                old.rewrite()
                    .replace(SESSIONS, sessions)
                    .resetFrontier(FormatOne.FRONTIER)
                    .write(target());
              });

      assertThat(stage.values("sessions"))
          .containsExactlyInAnyOrder(
              new StoredRow<>("bob", "b", 110L), new StoredRow<>("cy", "c", 140L));
    }
    assertGoesOn(HEAP.set(TspOptions.SHARDS, 2).from(target()));
  }

  @Test
  void expiryIsTurnedOffAndOnAgain() throws Exception {
    OFFLINE.run(
        env -> {
          Savepoint old = open(env, "blocks-1");
          assertThatThrownBy(() -> old.read(LASTING_SESSIONS))
              .hasMessageContaining("stored with expiry");
          old.rewrite().replace(LASTING_SESSIONS, old.read(SESSIONS)).write(target());
        });
    String again = folder.resolve("again").toString();
    OFFLINE.run(
        env -> {
          Savepoint lasting = Savepoint.open(env, target(), FormatOne.NAME);
          var rows =
              lasting
                  .read(LASTING_SESSIONS)
                  .map(row -> row.withDeadline(500), StoredRow.type(SESSIONS));
          lasting.rewrite().replace(SESSIONS, rows).write(again);
        });

    assertThat(
            FormatOne.goOn(
                CLUSTER,
                HEAP.from(target()),
                LASTING_SESSIONS,
                visit("f", 8, "cy", 900),
                visit("g", 9, "dan", 900)))
        .contains("f COMMITTED 1 2 c", "g COMMITTED 1 2 none");
    assertThat(FormatOne.goOn(CLUSTER, HEAP.from(again), SESSIONS, visit("f", 8, "cy", 500)))
        .contains("f COMMITTED 1 2 c");
  }

  @Test
  void expiryNeedsDeadlinesAndATimeBeforeTheEnd() throws Exception {
    assertThat(
            OFFLINE.failure(
                env ->
                    SavepointBuilder.create(env, FormatOne.NAME)
                        .add(
                            SESSIONS,
                            Offline.rows(env, SESSIONS, List.of(StoredRow.of("ann", "a"))))
                        .write(folder.resolve("new").toString())))
        .contains("key ann of table 'sessions' has no deadline");

    OFFLINE.run(env -> open(env, "rows-2").rewrite().resetFrontier(Long.MAX_VALUE).write(target()));

    assertThatThrownBy(() -> OFFLINE.export(target(), FormatOne.NAME, SESSIONS))
        .hasStackTraceContaining("all rows of table 'sessions' have expired");
    try (Stage stage = new Stage()) {
      OFFLINE.run(
          env ->
              stage.sink(
                  "rows", Savepoint.open(env, target(), FormatOne.NAME).read(SESSIONS, 140)));
      assertThat(stage.values("rows")).containsExactly(new StoredRow<>("cy", "c", 140L));
    }
  }

  private static void assertGoesOn(Setup setup) throws Exception {
    assertThat(
            FormatOne.goOn(
                CLUSTER,
                setup,
                SESSIONS,
                visit("late", 1, "ann", 100),
                visit("a", 1, "ann", 130),
                visit("f", 1, "cy", 140),
                visit("g", 3, "dan", 141),
                visit("h", 2, "bob", 156)))
        .containsExactlyInAnyOrder(
            "late LATE null",
            "d COMMITTED 3 2 b",
            "audit 5",
            "e COMMITTED 2 2 none",
            "a DUPLICATE 1 1 none",
            "f COMMITTED 4 2 c",
            "g COMMITTED 2 2 none",
            "h COMMITTED 3 3 none");
  }

  private static String headerStart(int version) {
    return new String(
        ByteBuffer.allocate(12).putInt(version).putLong(FormatOne.FRONTIER).array(), ISO_8859_1);
  }

  private static List<Path> filesOf(Path savepoint) throws IOException {
    try (Stream<Path> files = Files.list(savepoint)) {
      return files.toList();
    }
  }

  private static Savepoint open(StreamExecutionEnvironment env, String name) throws Exception {
    return Savepoint.open(env, FormatOne.kept(name).toString(), FormatOne.NAME);
  }

  private String target() {
    return folder.resolve("target").toString();
  }
}
