package io.flinktsp.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Restores a savepoint that an earlier build wrote. If this fails, the stored format has changed.
 */
class StoredWindowsITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 2);

  private static final Path FIXTURES = Path.of("src/test/resources/savepoints");
  private static final Windows WINDOWS =
      Windows.sliding(Duration.ofMillis(20), Duration.ofMillis(10));

  @AutoClose private final Stage stage = new Stage();

  @ParameterizedTest
  @CsvSource({"1, HEAP", "1, ROCKSDB", "2, HEAP", "2, ROCKSDB"})
  void openWindowsGoOnAndClosedOnesStayClosed(int format, Backend backend) throws Exception {
    try (Job job =
        restore(format, Setup.on(backend).parallelism(2), StoredWindowsITCase::operators)) {
      stage.play(send(1, "ann 4", 12), send(1, "bob 9", 12), send(1, "bob 1", -5));
      stage.end();
      job.awaitSuccess();
    }

    assertThat(stage.<String>values("after"))
        .containsExactlyInAnyOrder(
            "late bob 1",
            "sum 0 ann 8",
            "sum 0 bob 11",
            "sum 10 ann 4",
            "sum 10 bob 9",
            "top 0 3 [9, 4]",
            "top 10 3 [9, 4]",
            "above ann 4",
            "above bob 9",
            "above bob 9");
  }

  @Test
  void refusesOtherWindows() throws Exception {
    assertRefused(
        "holds totals in windows of 20 ms every 10 ms from 0 ms, but the job needs totals in"
            + " windows of 20 ms every 20 ms",
        lines -> Windows.tumbling(Duration.ofMillis(20)).byKey(lines, s -> s).sum("sum", s -> 1));
  }

  @Test
  void refusesAnotherAggregate() throws Exception {
    assertRefused("needs all values", lines -> WINDOWS.byKey(lines, s -> s).median("sum", s -> 1));
  }

  @Test
  void refusesAnotherKeyType() throws Exception {
    assertRefused(
        "holds keys of another type than Long",
        lines -> WINDOWS.byKey(lines, s -> 1L).sum("sum", s -> 1));
  }

  /** Copy it to the resources when the format gets a new version. Older fixtures stay. */
  @Test
  void writesTheSavepointAnew() throws Exception {
    StreamExecutionEnvironment env = environment(Setup.on(Backend.HEAP));
    stage.sink("before", operators(stage.source(env, 0, Types.STRING)));
    try (Job job = CLUSTER.submit(env)) {
      stage.play(send(0, "ann 1", 1), send(0, "bob 2", 2), send(0, "ann 3", 3));
      stage.play(new Cue.Watermark(9));
      job.await("the first window", () -> stage.values("before").size() == 4);
      Path savepoint = Path.of(URI.create(job.stopWithSavepoint()));
      Path generated = Files.createDirectories(Path.of("target/generated-savepoints/windows-2"));
      Files.copy(
          savepoint.resolve("_metadata"),
          generated.resolve("_metadata"),
          StandardCopyOption.REPLACE_EXISTING);
      assertThat(savepoint.toFile().list())
          .as("the files of a fixture")
          .containsExactly("_metadata");
    }
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private static DataStream<String> operators(DataStream<String> lines) {
    ValueSelector<String> amount = line -> Long.parseLong(line.substring(4));
    var sums = WINDOWS.byKey(lines, line -> line.substring(0, 3)).sum("sum", amount);
    var top = WINDOWS.byKey(lines, line -> line.indexOf(' ')).topK("top", 2, amount);
    var above =
        WINDOWS.filter("above", lines, lines, amount, (line, mean) -> amount.getValue(line) > mean);
    return sums.results()
        .map(sum -> "sum " + sum.start() + " " + sum.key() + " " + sum.value())
        .union(
            sums.late().map(line -> "late " + line),
            top.results().map(k -> "top " + k.start() + " " + k.key() + " " + k.value()),
            above.results().map(line -> "above " + line));
  }

  private void assertRefused(String message, Function<DataStream<String>, WindowOutput<?, ?>> build)
      throws Exception {
    for (int format = 1; format <= 2; format++) {
      try (Job job =
          restore(format, Setup.on(Backend.HEAP), lines -> build.apply(lines).results())) {
        assertThat(job.awaitFailure()).contains("The state of 'sum' ").contains(message);
      }
    }
  }

  /** The source and sink are new, so that only the windows' state is read. */
  private Job restore(int format, Setup setup, Function<DataStream<String>, DataStream<?>> build)
      throws Exception {
    StreamExecutionEnvironment env =
        environment(
            setup
                .from(FIXTURES.resolve("windows-" + format).toUri().toString())
                .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
    stage.sink("after", build.apply(stage.source(env, 1, Types.STRING)));
    return CLUSTER.submit(env);
  }

  private static StreamExecutionEnvironment environment(Setup setup) {
    return CLUSTER.environment(setup.set(PipelineOptions.MAX_PARALLELISM, 4));
  }

  private static Cue send(int input, String line, long timestamp) {
    return new Cue.Send(input, line, timestamp);
  }
}
