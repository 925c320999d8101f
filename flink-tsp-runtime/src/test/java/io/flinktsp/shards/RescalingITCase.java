package io.flinktsp.shards;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.ProgramJob;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.Verdict;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A snapshot restores with any number of shards and routers. */
class RescalingITCase {
  private static final int[] SHARDS = {1, 3, 2, 1};
  private static final int[] ROUTERS = {1, 2, 3, 1};

  @AutoClose private static final Cluster CLUSTER = new Cluster(3, 1);

  enum Snapshot {
    SAVEPOINT,
    RETAINED_CHECKPOINT
  }

  /** With one input, the first and the last job have their shard in the source's task. */
  @ParameterizedTest(name = "{0} on {1}, {2} inputs, unaligned {3}")
  @CsvSource({
    "SAVEPOINT,           HEAP,    1, false",
    "SAVEPOINT,           ROCKSDB, 2, true",
    "RETAINED_CHECKPOINT, HEAP,    2, false",
    "RETAINED_CHECKPOINT, ROCKSDB, 1, false",
  })
  void unreleasedTransactionsMoveFromOneShardToThreeToTwoToOne(
      Snapshot snapshot, Backend backend, int inputs, boolean unaligned) throws Exception {
    List<Cue> script =
        new Generator(31 + inputs).programs(1600).inputs(inputs).latePercent(2).script();
    ProgramJob programs = new ProgramJob(CLUSTER, inputs, false);
    Setup setup =
        Setup.on(backend)
            .unaligned(unaligned)
            .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
            .set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    try (Stage stage = new Stage()) {
      for (int run = 0; run < SHARDS.length; run++) {
        int restored = stage.restoredUnreleased();
        setup = setup.set(TspOptions.SHARDS, SHARDS[run]).parallelism(ROUTERS[run]);
        try (Job job = programs.start(setup, stage)) {
          programs.play(job, stage, Programs.part(script, run, SHARDS.length));
          if (run > 0) {
            assertThat(stage.restoredUnreleased()).isGreaterThan(restored);
          }
          if (run == SHARDS.length - 1) {
            programs.finishAndCheck(job, stage, script);
          } else {
            setup = setup.from(stop(job, snapshot));
          }
        }
      }
    }
  }

  /**
   * The sink is stuck in a checkpoint's way, so the checkpoint holds outcomes that are in flight.
   */
  @ParameterizedTest(name = "{0} shards to {1}")
  @CsvSource({"1, 3", "3, 2", "2, 1"})
  void outcomesInFlightInAnUnalignedCheckpointReachTheSink(int before, int after) throws Exception {
    List<Cue> script = Programs.script(35);
    Shared<AtomicBoolean> slow = new Shared<>(new AtomicBoolean(true));
    Setup setup =
        Programs.shards(before)
            .parallelism(2)
            .unaligned(true)
            .set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    try (Stage stage = new Stage()) {
      String checkpoint;
      try (Job job = startWithSlowSink(setup, stage, slow)) {
        Programs.play(job, stage, Programs.part(script, 0, 2));
        checkpoint = stop(job, Snapshot.RETAINED_CHECKPOINT);
      }
      slow.get().set(false);
      setup = setup.set(TspOptions.SHARDS, after).from(checkpoint);
      try (Job job = startWithSlowSink(setup, stage, slow)) {
        stage.play(Programs.part(script, 1, 2));
        Programs.finishAndCheck(job, stage, script);
      }
    }
  }

  private static Job startWithSlowSink(Setup setup, Stage stage, Shared<AtomicBoolean> slow)
      throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    List<DataStream<Verdict>> verdicts =
        Programs.operator("programs", Programs.sources(env, stage), Probe.NONE);
    stage.sink(
        Programs.SINK,
        Programs.union(verdicts)
            .rebalance()
            .filter(
                verdict -> {
                  LockSupport.parkNanos(slow.get().get() ? 20_000_000 : 0);
                  return true;
                })
            .uid("slow")
            .setParallelism(1));
    return CLUSTER.submit(env);
  }

  /** The restored sources do not repeat their watermark, so only the shards know the frontier. */
  @ParameterizedTest(name = "{0} shards to {1}")
  @CsvSource({"1, 3", "3, 2"})
  void whatIsBehindTheRestoredFrontierIsLateAtEveryShard(int before, int after) throws Exception {
    List<Cue> sent = List.of(onAllRows(10), onAllRows(100), onAllRows(150));
    List<Cue> watermark = List.of(new Cue.Watermark(100));
    List<Cue> later = List.of(onAllRows(50), onAllRows(99), onAllRows(101), onAllRows(200));

    String savepoint;
    try (Stage stage = new Stage();
        Job job = start(Programs.shards(before), stage)) {
      Programs.play(job, stage, concat(sent, watermark));
      savepoint = job.stopWithSavepoint();
    }
    try (Stage stage = new Stage()) {
      stage.play(concat(concat(sent, List.of(new Cue.Watermark(0))), later));
      try (Job job = start(Programs.shards(after).parallelism(2).from(savepoint), stage)) {
        Programs.finishAndCheck(job, stage, concat(concat(sent, watermark), later));
      }
      assertThat(stage.<Verdict>values(Programs.SINK))
          .filteredOn(verdict -> verdict.status() == Status.LATE)
          .extracting(Verdict::timestamp)
          .containsExactlyInAnyOrder(50L, 99L);
    }
  }

  private static Job start(Setup setup, Stage stage) throws Exception {
    return CLUSTER.submit(Programs.job(CLUSTER.environment(setup), stage, Probe.NONE));
  }

  private static String stop(Job job, Snapshot snapshot) throws Exception {
    if (snapshot == Snapshot.SAVEPOINT) {
      return job.stopWithSavepoint();
    }
    job.checkpoint();
    job.cancel();
    return lastCheckpointOf(job).toUri().toString();
  }

  private static Path lastCheckpointOf(Job job) throws IOException {
    String root = job.graph().getJobConfiguration().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
    Path folder = Path.of(URI.create(root)).resolve(job.graph().getJobID().toString());
    try (Stream<Path> checkpoints = Files.list(folder)) {
      return checkpoints
          .filter(checkpoint -> Files.exists(checkpoint.resolve("_metadata")))
          .max(Comparator.comparing(RescalingITCase::numberOf))
          .orElseThrow();
    }
  }

  private static long numberOf(Path checkpoint) {
    return Long.parseLong(checkpoint.getFileName().toString().substring("chk-".length()));
  }

  private static Cue onAllRows(int timestamp) {
    return new Cue.Send(
        timestamp % Programs.INPUTS,
        Programs.modifying(timestamp, IntStream.range(0, 20)),
        timestamp);
  }

  private static List<Cue> concat(List<Cue> first, List<Cue> second) {
    List<Cue> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
