package io.flinktsp.savepoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.util.FileUtils;

/** The folder {@code target/generated-savepoints}, from where a new format's files can be kept. */
final class Generated {
  private static final int MAX_PARALLELISM = 8;

  private Generated() {}

  /**
   * Returns the settings of a job that writes or restores a small snapshot. It takes checkpoints
   * only on request, and puts all state in files, because inlined state is named by its path.
   */
  static Setup setup(Backend backend, int shards) {
    return Setup.on(backend)
        .set(TspOptions.SHARDS, shards)
        .set(PipelineOptions.MAX_PARALLELISM, MAX_PARALLELISM)
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(365))
        .set(CheckpointingOptions.FS_SMALL_FILE_THRESHOLD, MemorySize.ZERO);
  }

  /** Deletes what an earlier run has left under a name, and returns the path. */
  static Path empty(String name) throws IOException {
    Path folder = Path.of("target", "generated-savepoints", name).toAbsolutePath();
    FileUtils.deleteDirectory(folder.toFile());
    return folder;
  }

  /** Copies the library's state out of a snapshot, and checks that the copy can be moved. */
  static void keep(String whole, String name) throws IOException {
    Path folder = empty(name);
    FormatOne.keep(whole, folder);
    assertNoPaths(folder);
  }

  static void assertNoPaths(Path folder) throws IOException {
    List<String> paths =
        List.of(
            "file:/",
            "flink-tsp-test",
            System.getProperty("java.io.tmpdir") + "/",
            System.getProperty("user.dir"));
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files.toList())
          .isNotEmpty()
          .allSatisfy(
              file ->
                  assertThat(paths)
                      .filteredOn(Files.readString(file, ISO_8859_1)::contains)
                      .isEmpty());
    }
  }
}
