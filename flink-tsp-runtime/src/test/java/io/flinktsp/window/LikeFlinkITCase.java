package io.flinktsp.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.oracle.Cue;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds every operator to Flink's own windows on random input: values, timestamps and late events.
 */
class LikeFlinkITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 3);

  private static final int EVENTS = 3_000;

  @ParameterizedTest
  @CsvSource({"HEAP, ROCKSDB, 50, 50, 0", "ROCKSDB, HEAP, 100, 40, -7"})
  void acrossAFailureARescaleAndAChangeOfBackend(
      Backend first, Backend second, long size, long slide, long offset) throws Exception {
    Operators operators = new Operators(size, slide, offset);
    List<Cue> script = script(new Random(size));
    List<String> expected = runThrough(operators::flinks, script, 1);
    int quarter = script.size() / 4;

    try (Stage stage = new Stage()) {
      String savepoint;
      Setup setup = Setup.on(first).parallelism(2).unaligned(true).restarts(1);
      try (Job job = submit(stage, setup, operators::ours, 1)) {
        stage.play(script.subList(0, quarter));
        job.await("the first quarter", () -> stage.isRead(1));
        job.checkpoint();
        stage.arm(Place.SINK, 100);
        stage.play(script.subList(quarter, 2 * quarter));
        job.await("the failure", () -> !stage.isArmed());
        job.checkpoint();
        job.await("the second quarter", () -> stage.isRead(1));
        savepoint = job.stopWithSavepoint();
      }
      setup = Setup.on(second).parallelism(3).unaligned(true).from(savepoint);
      try (Job job = submit(stage, setup, operators::ours, 1)) {
        stage.play(script.subList(2 * quarter, script.size()));
        stage.end();
        job.awaitSuccess();
      }

      assertThat(linesOf(stage)).isEqualTo(expected);
      assertThat(expected.stream().map(line -> line.split(" ", 2)[0]).distinct()).hasSize(9);
    }
  }

  @Test
  void withParallelInputs() throws Exception {
    Operators operators = new Operators(60, 20, 0);
    List<Cue> script = new ArrayList<>(script(new Random(3)));
    script.removeIf(cue -> cue instanceof Cue.Send send && !((Sale) send.event()).punctual());

    assertThat(runThrough(operators::ours, script, 3))
        .isNotEmpty()
        .isEqualTo(runThrough(operators::flinks, script, 1));
  }

  private static List<String> runThrough(Build build, List<Cue> script, int parallelism)
      throws Exception {
    try (Stage stage = new Stage();
        Job job =
            submit(stage, Setup.on(Backend.HEAP).parallelism(parallelism), build, parallelism)) {
      stage.play(script);
      stage.end();
      job.awaitSuccess();
      return linesOf(stage);
    }
  }

  private static Job submit(Stage stage, Setup setup, Build build, int sources) throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    DataStream<Sale> sales = stage.source(env, 0, TypeInformation.of(Sale.class));
    sales.getTransformation().setParallelism(sources);
    stage.sink("lines", build.on(sales));
    return CLUSTER.submit(env);
  }

  private static List<String> linesOf(Stage stage) {
    return stage.<String>received("lines").stream()
        .map(line -> line.value() + " at " + line.timestamp())
        .sorted()
        .toList();
  }

  private static List<Cue> script(Random random) {
    List<Cue> script = new ArrayList<>();
    long watermark = Long.MIN_VALUE;
    for (int i = 0; i < EVENTS; i++) {
      long now = i / 2L - 300;
      long timestamp = now - random.nextInt(random.nextInt(10) == 0 ? 200 : 15);
      Sale sale =
          new Sale(
              "shop " + random.nextInt(12),
              random.nextInt(60) - 30,
              random.nextInt(50) - 10,
              timestamp > watermark);
      script.add(new Cue.Send(0, sale, timestamp));
      if (random.nextInt(25) == 0) {
        watermark = now - 15;
        script.add(new Cue.Watermark(watermark));
      }
    }
    return script;
  }

  private interface Build {
    DataStream<String> on(DataStream<Sale> sales);
  }
}
