package io.flinktsp.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs give the verdicts and rows of the serial executor, whatever fails on the way. */
class FailoverITCase {
  /** Moves all seeds, to look further than the build does. */
  private static final long OFFSET = Long.getLong("tsp.test.seed", 0);

  @AutoClose private static final Cluster CLUSTER = new Cluster(2, 2);

  @ParameterizedTest
  @EnumSource
  void oneInputRunsInOneTaskFromSourceToSink(Backend backend) throws Exception {
    List<Cue> script = new Generator(1 + OFFSET).inputs(1).latePercent(3).script();
    ProgramJob programs = new ProgramJob(CLUSTER, 1, false);
    try (Stage stage = new Stage();
        Job job = programs.start(Setup.on(backend), stage)) {
      assertThat(job.graph().getVertices())
          .filteredOn(vertex -> !vertex.getName().endsWith(": tail"))
          .hasSize(1);
      stage.play(script);
      programs.finishAndCheck(job, stage, script);
    }
  }

  @ParameterizedTest(name = "seed {0}: {1}, unaligned {2}, reuse {3}, {4} inputs of {5}, {6}")
  @CsvSource({
    "11, HEAP,    false, false, 2, 3, FORWARD",
    "12, HEAP,    true,  true,  3, 2, SHUFFLED",
    "13, HEAP,    true,  false, 2, 4, UNCHAINED",
    "14, HEAP,    false, true,  1, 1, FORWARD",
    "15, ROCKSDB, false, true,  2, 3, UNCHAINED",
    "16, ROCKSDB, true,  false, 2, 3, SHUFFLED",
    "17, ROCKSDB, true,  true,  3, 2, FORWARD",
    "18, ROCKSDB, false, false, 1, 1, FORWARD",
  })
  void failuresAtRandomPointsChangeNothing(
      long row,
      Backend backend,
      boolean unaligned,
      boolean reuse,
      int inputs,
      int parallelism,
      Wiring wiring)
      throws Exception {
    long seed = row + OFFSET;
    Random random = new Random(seed * 7919);
    Setup setup =
        Setup.on(backend)
            .unaligned(unaligned)
            .parallelism(parallelism)
            .set(PipelineOptions.OBJECT_REUSE, reuse)
            .set(PipelineOptions.OPERATOR_CHAINING, wiring != Wiring.UNCHAINED)
            .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, reuse)
            .set(TspOptions.WORKERS, 2 + random.nextInt(3))
            .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
            .set(TspOptions.CACHE_ROWS, 1 + random.nextInt(30));
    boolean shuffled = wiring == Wiring.SHUFFLED;
    List<Cue> script =
        new Generator(seed)
            .programs(2400)
            .inputs(inputs)
            .watermarkSpacing(20)
            .latePercent(shuffled ? 0 : 2)
            .script();
    List<Place> places = Arrays.asList(Place.values());
    Collections.rotate(places, Math.floorMod(3 * seed, places.size()));

    new ProgramJob(CLUSTER, inputs, shuffled)
        .runWithFailures(setup, script, places.subList(0, 3), seed);
  }

  enum Wiring {
    FORWARD,
    SHUFFLED,
    UNCHAINED
  }
}
