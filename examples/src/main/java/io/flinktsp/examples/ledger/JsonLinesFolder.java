package io.flinktsp.examples.ledger;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/**
 * A folder of JSON Lines files, written exactly once. A file is hidden until a checkpoint commits
 * it, and never changes after that.
 */
record JsonLinesFolder<T>(Path path, Class<T> type) {
  private static final String SUFFIX = ".jsonl";
  private static final ObjectMapper JSON = new ObjectMapper();

  void write(DataStream<T> lines) {
    FileSink<T> sink =
        FileSink.<T>forRowFormat(OutputFolder.forFlink(path), JsonLinesFolder::encode)
            .withBucketAssigner(new BasePathBucketAssigner<>())
            .withRollingPolicy(OnCheckpointRollingPolicy.build())
            .withOutputFileConfig(OutputFileConfig.builder().withPartSuffix(SUFFIX).build())
            .build();
    lines.sinkTo(sink).name("Write " + path.getFileName()).uid("write-" + path.getFileName());
  }

  List<Path> committedFiles() throws IOException {
    return list().stream().filter(file -> file.toString().endsWith(SUFFIX)).toList();
  }

  void read(Path file, Consumer<T> action) throws IOException {
    try (MappingIterator<T> lines = JSON.readerFor(type).readValues(file.toFile())) {
      while (lines.hasNextValue()) {
        action.accept(lines.nextValue());
      }
    }
  }

  /** Deletes the files that a failed task had begun. Flink's sink leaves them behind. */
  void deleteAbandonedFiles() throws IOException {
    for (Path file : list()) {
      if (file.getFileName().toString().contains(SUFFIX + ".inprogress.")) {
        Files.deleteIfExists(file);
      }
    }
  }

  private List<Path> list() throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      return files.sorted().toList();
    }
  }

  private static void encode(Object line, OutputStream out) throws IOException {
    byte[] json = JSON.writeValueAsBytes(line);
    out.write(json);
    out.write('\n');
  }
}
