package io.flinktsp.savepoint;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The kept snapshots of {@link Depot}, and their generator. All are of the same moment. */
enum DepotSnapshot {
  HEAP_1(Backend.HEAP, 1, 2),
  /** The only one whose job has a command log. */
  ROCKSDB_3(Backend.ROCKSDB, 3, 3),
  HEAP_CHECKPOINT(Backend.HEAP, 2, 2),
  ROCKSDB_NATIVE(Backend.ROCKSDB, 2, 2),
  KRYO_HEAP(Backend.HEAP, 2, 2),
  KRYO_ROCKSDB(Backend.ROCKSDB, 2, 2);

  /** Goes on from {@link #ROCKSDB_3} to the end of {@link DepotScript#MIDDLE}. */
  static final String LOG = "depot-log";

  private final Backend backend;
  private final int shards;
  private final int parallelism;

  DepotSnapshot(Backend backend, int shards, int parallelism) {
    this.backend = backend;
    this.shards = shards;
    this.parallelism = parallelism;
  }

  String folderName() {
    return "depot-" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  String kept() throws URISyntaxException {
    return FormatOne.kept(folderName()).toString();
  }

  boolean forcesKryo() {
    return this == KRYO_HEAP || this == KRYO_ROCKSDB;
  }

  /** Returns the given folder if this snapshot's job has a command log. */
  Optional<Path> log(Path folder) {
    return this == ROCKSDB_3 ? Optional.of(folder) : Optional.empty();
  }

  /** Returns the settings of a job that can restore this snapshot. */
  Setup setup(Backend backend, int shards, int parallelism) {
    return Generated.setup(backend, shards)
        .parallelism(parallelism)
        .set(PipelineOptions.FORCE_KRYO, forcesKryo());
  }

  /** Writes the snapshot anew, and its log if it has one. */
  void generate(Cluster cluster, Path scratch) throws Exception {
    Setup setup = setup(backend, shards, parallelism);
    Optional<Path> log = this == ROCKSDB_3 ? Optional.of(Generated.empty(LOG)) : Optional.empty();
    try (Stage stage = new Stage()) {
      stage.play(DepotScript.BEFORE);
      String whole;
      try (Job job = cluster.submit(Depot.addTo(retainingIn(scratch, setup), stage, log))) {
        awaitOutput(job, stage, DepotScript.OUTCOMES_BEFORE, DepotScript.WINDOWS_BEFORE);
        whole =
            switch (this) {
              case HEAP_CHECKPOINT -> checkpoint(job, scratch);
              case ROCKSDB_NATIVE -> job.stopWithNativeSavepoint();
              default -> job.stopWithSavepoint();
            };
      }
      Generated.keep(whole, folderName());
      if (log.isPresent()) {
        stage.play(DepotScript.MIDDLE);
        StreamExecutionEnvironment env = cluster.environment(setup.from(whole));
        try (Job job = cluster.submit(Depot.addTo(env, stage, log))) {
          int outcomes = DepotScript.OUTCOMES_BEFORE + DepotScript.MIDDLE_OUTCOMES.size();
          awaitOutput(job, stage, outcomes, DepotScript.WINDOWS_BEFORE);
          job.stopWithSavepoint();
        }
        Generated.assertNoPaths(log.get());
      }
    }
  }

  /** Waits until the job has read the script so far, and its sinks have so many lines. */
  static void awaitOutput(Job job, Stage stage, int outcomes, int windows) throws Exception {
    job.await(
        "the last watermark's work",
        () ->
            stage.isRead(Depot.INPUTS)
                && stage.values("outcomes").size() >= outcomes
                && stage.values("windows").size() >= windows);
  }

  private static StreamExecutionEnvironment retainingIn(Path folder, Setup setup) {
    return new StreamExecutionEnvironment(
        setup
            .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder.toUri().toString())
            .set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION)
            .configuration());
  }

  private static String checkpoint(Job job, Path folder) throws Exception {
    job.checkpoint();
    job.cancel();
    return metadataIn(folder);
  }

  private static String metadataIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .max(Path::compareTo)
          .orElseThrow()
          .toString();
    }
  }
}
