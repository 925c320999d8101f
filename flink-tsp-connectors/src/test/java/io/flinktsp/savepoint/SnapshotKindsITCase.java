package io.flinktsp.savepoint;

import static io.flinktsp.savepoint.Bank.ACCOUNTS;
import static io.flinktsp.savepoint.Bank.pay;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever Flink leaves behind can be read and rewritten, and nothing else in it is lost. */
@Timeout(300)
class SnapshotKindsITCase {
  private static final String LOOPBACK = "127.0.0.1";

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);

  @AutoClose private final Stage stage = new Stage();
  @TempDir Path folder;

  enum Kind {
    CANONICAL,
    NATIVE,
    CHECKPOINT
  }

  @ParameterizedTest
  @CsvSource({
    "HEAP, CANONICAL",
    "HEAP, NATIVE",
    "HEAP, CHECKPOINT",
    "ROCKSDB, CANONICAL",
    "ROCKSDB, NATIVE",
    "ROCKSDB, CHECKPOINT"
  })
  void aRewriteKeepsAllElseAndNeedsNoOldFile(Backend backend, Kind kind) throws Exception {
    Setup setup =
        Setup.on(backend)
            .set(CheckpointingOptions.FS_SMALL_FILE_THRESHOLD, MemorySize.ZERO)
            .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
            .set(PipelineOptions.MAX_PARALLELISM, 300);
    String old = snapshot(setup.set(TspOptions.SHARDS, 2), kind);
    Path root = kind == Kind.CHECKPOINT ? folder.resolve("old") : Path.of(URI.create(old));
    Map<Path, Long> before = checksums(root);

    Offline.onAnyBackend(CLUSTER)
        .run(
            env -> {
              Savepoint savepoint = Savepoint.open(env, old, Bank.NAME);
              assertThat(savepoint.tables()).containsExactly("accounts", "notes", "pay.ids");
              stage.sink("notes", savepoint.read(Bank.NOTES));
              savepoint
                  .rewrite()
                  .replace(
                      ACCOUNTS,
                      savepoint
                          .read(ACCOUNTS)
                          .map(row -> row.withValue(10 * row.value()), StoredRow.type(ACCOUNTS)))
                  .write(folder.resolve("new").toString());
            });

    assertThat(stage.values("notes")).containsExactly(StoredRow.of(5L, "hello"));
    assertThat(checksums(root)).isNotEmpty().isEqualTo(before);
    FileUtils.deleteDirectory(root.toFile());
    Path moved = Files.move(folder.resolve("new"), folder.resolve("moved"));
    assertThat(
            Bank.runToEnd(
                CLUSTER,
                setup.from(moved.toString()),
                stage,
                pay("b", "ann", "bob", 30, 21),
                pay("d", "bob", "ann", 300, 22)))
        .containsExactlyInAnyOrder(
            "a#1 COMMITTED 100",
            "b#1 COMMITTED 30",
            "c#1 COMMITTED 50",
            "b#2 DUPLICATE 30",
            "d#1 COMMITTED 950");
  }

  private String snapshot(Setup setup, Kind kind) throws Exception {
    return switch (kind) {
      case CANONICAL -> Bank.runAndStop(CLUSTER, setup, stage, Bank.OPENING);
      case NATIVE -> nativeSavepoint(setup);
      case CHECKPOINT -> retainedCheckpoint(setup);
    };
  }

  private String retainedCheckpoint(Setup setup) throws Exception {
    Path old = folder.resolve("old");
    Configuration config =
        setup
            .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, old.toUri().toString())
            .set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION)
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(365))
            .configuration();
    stage.play(Bank.OPENING);
    try (Job job = CLUSTER.submit(Bank.addTo(new StreamExecutionEnvironment(config), stage))) {
      job.await("the sources to catch up", () -> stage.isRead(Bank.INPUTS));
      // The second has files of the first.
      job.checkpoint();
      job.checkpoint();
    }
    try (Stream<Path> files = Files.walk(old)) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .max(Path::compareTo)
          .orElseThrow()
          .toString();
    }
  }

  private String nativeSavepoint(Setup setup) throws Exception {
    Configuration config =
        setup
            .set(RestOptions.BIND_ADDRESS, LOOPBACK)
            .set(JobManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
            .configuration();
    stage.play(Bank.OPENING);
    JobClient job = Bank.addTo(new LocalStreamEnvironment(config), stage).executeAsync();
    CompletableFuture<?> ended = job.getJobExecutionResult();
    while (!ended.isDone()) {
      if (stage.isRead(Bank.INPUTS)) {
        try {
          return job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.NATIVE)
              .get();
        } catch (ExecutionException e) {
          assertThat(e).hasStackTraceContaining("Not all required tasks are currently running");
        }
      }
      Thread.sleep(5);
    }
    throw new AssertionError("The job ended with " + ended.get());
  }

  private static Map<Path, Long> checksums(Path root) throws IOException {
    Map<Path, Long> sums = new HashMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        sums.put(file, (long) Arrays.hashCode(Files.readAllBytes(file)));
      }
    }
    return sums;
  }
}
