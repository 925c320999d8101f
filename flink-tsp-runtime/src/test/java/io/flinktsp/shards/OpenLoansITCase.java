package io.flinktsp.shards;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.Verdict;
import io.flinktsp.shards.CheckpointWatcher.Board;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checkpoints come to nothing while shards wait for rows that they have lent. */
class OpenLoansITCase {
  private static final int SHARDS = 3;
  private static final int ROWS = 20;
  private static final long HELD = -1;
  private static final Setup SETUP =
      Programs.shards(SHARDS)
          .parallelism(2)
          .set(CheckpointingOptions.TOLERABLE_FAILURE_NUMBER, Integer.MAX_VALUE);

  @AutoClose private static final Cluster CLUSTER = new Cluster(3, 1);
  @AutoClose private final Stage stage = new Stage();

  private final Gate gate = new Gate(HELD);
  private final Shared<Board> atSources = new Shared<>(new Board());
  private final Shared<Board> atShards = new Shared<>(new Board());

  enum Mishap {
    EXPIRED,
    DECLINED
  }

  /**
   * One transaction has borrowed from all shards, and does not end until the test lets it. A shard
   * that reads ahead has returned to Flink, and may hear of an abort like any idle operator.
   */
  @ParameterizedTest
  @EnumSource
  void checkpointActionsNeverCutIntoAShardThatWaitsForItsRows(Mishap mishap) throws Exception {
    Setup setup =
        mishap == Mishap.EXPIRED
            ? SETUP.set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofSeconds(1))
            : SETUP;
    List<Cue> script = aroundTheHeldTransaction();
    try (Job job = start(setup)) {
      atSources.get().declining.set(mishap == Mishap.DECLINED);
      stage.play(script);
      holdUntilCheckpointsAbort(job);
      atSources.get().declining.set(false);

      Programs.finishAndCheck(job, stage, script);
    }
    assertThat(atShards.get().aborts).hasPositiveValue();
    assertThat(atShards.get().nestedActions).hasValue(0);
    assertThat(atShards.get().tornSnapshots).hasValue(0);
  }

  /** The held shard hears of an abort before the barrier, so it skips what the others took. */
  @Test
  void shardsGoOnWhenOneOfThemSkipsACheckpoint() throws Exception {
    List<Cue> script = new ArrayList<>();
    script.add(new Cue.Send(0, Programs.modifying(HELD, IntStream.of(0)), -1000));
    script.add(new Cue.Watermark(-1000));
    script.addAll(Programs.script(71));
    try (Job job = start(SETUP.restarts(1))) {
      atShards.get().declining.set(true);
      stage.play(script.subList(0, 2));
      holdUntilCheckpointsAbort(job);
      Programs.play(job, stage, Programs.part(script, 0, 2).stream().skip(2).toList());
      atShards.get().declining.set(false);
      job.checkpoint();
      assertThat(atShards.get().takers.values()).anyMatch(shards -> shards.size() < SHARDS);

      stage.arm(Place.SNAPSHOT, 1);
      job.await("a restore", () -> stage.restoredUnreleased() > 0);
      stage.play(Programs.part(script, 1, 2));
      Programs.finishAndCheck(job, stage, script);
    }
  }

  private Job start(Setup setup) throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    List<DataStream<Program>> inputs =
        Programs.sources(env, stage).stream()
            .map(source -> CheckpointWatcher.watch(source, atSources))
            .toList();
    List<DataStream<Verdict>> verdicts =
        Programs.operator("programs", inputs, gate.probe()).stream()
            .map(output -> CheckpointWatcher.watch(output, atShards))
            .toList();
    Programs.sink(stage, Programs.SINK, verdicts);
    return CLUSTER.submit(env);
  }

  private void holdUntilCheckpointsAbort(Job job) throws Exception {
    job.await("the transaction to start", gate::isReached);
    // Each abort is heard by both subtasks of each source.
    int heard = atSources.get().aborts.get() + 2 * 2 * Programs.INPUTS;
    job.await("two aborted checkpoints", () -> atSources.get().aborts.get() >= heard);
    gate.open();
  }

  /** Every shard has emitted something of the one watermark's release before it has to wait. */
  private static List<Cue> aroundTheHeldTransaction() {
    List<Cue> script = new ArrayList<>();
    for (int row = 0; row < ROWS; row++) {
      script.add(new Cue.Send(row % 2, Programs.modifying(row, IntStream.of(row)), 1));
      script.add(new Cue.Send(row % 2, Programs.modifying(ROWS + row, IntStream.of(row)), 3));
    }
    script.add(new Cue.Send(0, Programs.modifying(HELD, IntStream.range(0, ROWS)), 2));
    script.add(new Cue.Watermark(3));
    return script;
  }
}
