package io.flinktsp.shards;

import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.ProgramJob;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shards on TaskManagers of their own give the serial result, whatever fails on the way. */
class ShardFailoverITCase {
  /** Moves all seeds, to look further than the build does. */
  private static final long OFFSET = Long.getLong("tsp.test.seed", 0);

  @AutoClose private static final Cluster CLUSTER = new Cluster(4, 1);

  @ParameterizedTest(name = "seed {0}: {1} shards, {2} routers, {3}, unaligned {4}, reuse {5}")
  @CsvSource({
    "21, 2, 3, HEAP,    false, false",
    "22, 3, 2, HEAP,    true,  true",
    "23, 4, 4, HEAP,    true,  false",
    "24, 2, 1, ROCKSDB, false, true",
    "25, 3, 4, ROCKSDB, true,  false",
  })
  void failuresAtRandomPointsChangeNothing(
      long row, int shards, int routers, Backend backend, boolean unaligned, boolean reuse)
      throws Exception {
    long seed = row + OFFSET;
    Random random = new Random(seed * 7919);
    Setup setup =
        Setup.on(backend)
            .unaligned(unaligned)
            .parallelism(routers)
            .set(PipelineOptions.OBJECT_REUSE, reuse)
            .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, unaligned)
            .set(TspOptions.SHARDS, shards)
            .set(TspOptions.WORKERS, 1 + random.nextInt(3))
            .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
            .set(TspOptions.CACHE_ROWS, 1 + random.nextInt(30));
    List<Cue> script =
        new Generator(seed)
            .programs(1800)
            .watermarkSpacing(20)
            .latePercent(unaligned ? 0 : 2)
            .script();
    List<Place> places = Arrays.asList(Place.values());
    Collections.shuffle(places, random);

    new ProgramJob(CLUSTER, Programs.INPUTS, unaligned)
        .runWithFailures(setup, script, places.subList(0, 2), seed);
  }

  /** A barrier that overtook the full buffers would find the shards at different frontiers. */
  @Test
  void unalignedCheckpointsUnderBackPressureDoNotTearTransactions() throws Exception {
    List<Cue> script = Programs.script(26 + OFFSET);
    Setup setup = Programs.shards(3).parallelism(2).unaligned(true).restarts(3);
    try (Stage stage = new Stage();
        Job job = CLUSTER.submit(Programs.job(CLUSTER.environment(setup), stage, Programs.SLOW))) {
      for (int part = 0; part < 3; part++) {
        int restored = stage.restoredUnreleased();
        Programs.play(job, stage, Programs.part(script, part, 3));
        job.checkpoint();
        stage.arm(Place.SNAPSHOT, 1);
        job.await("a restore", () -> stage.restoredUnreleased() > restored);
      }
      Programs.finishAndCheck(job, stage, script);
    }
  }
}
