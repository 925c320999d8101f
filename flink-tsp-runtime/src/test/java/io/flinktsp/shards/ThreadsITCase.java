package io.flinktsp.shards;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Interpreter.Probe;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Four shards on two TaskManagers: which threads they have, and that all of them end. */
class ThreadsITCase {
  private static final int TASK_MANAGERS = 2;
  private static final int WORKERS = 3;
  private static final Setup SETUP =
      Programs.shards(4)
          .parallelism(2)
          .set(TspOptions.WORKERS, WORKERS)
          .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH);

  @AutoClose private static final Cluster CLUSTER = new Cluster(TASK_MANAGERS, 2);
  @AutoClose private final Stage stage = new Stage();

  private final Set<Thread> earlier = Thread.getAllStackTraces().keySet();
  private final List<Cue> script = new Generator(81).keys(500).hotPercent(0).script();

  @Test
  void shardsInOneTaskManagerShareItsWorkersUntilTheInputEnds() throws Exception {
    try (Job job = start(Programs.SLOW)) {
      Programs.play(job, stage, script);
      job.checkpoint();
      // A shard's own task thread is one of its workers.
      assertThat(threads("tsp-worker-")).hasSize(TASK_MANAGERS * (WORKERS - 1));
      assertThat(threads("programs: shard")).hasSizeGreaterThanOrEqualTo(4);

      Programs.finishAndCheck(job, stage, script);
      assertNoThreadIsLeft();
    }
  }

  @Test
  void anEmptyInputEnds() throws Exception {
    stage.end();
    try (Job job = start(Probe.NONE)) {
      job.awaitSuccess();
      assertNoThreadIsLeft();
    }
  }

  @Test
  void stoppingWithASavepointUnderLoadLeavesNoThread() throws Exception {
    try (Job job = start(Programs.SLOW)) {
      stage.play(script);
      job.await("a worker", () -> !threads("tsp-worker-").isEmpty());
      job.stopWithSavepoint();
      assertNoThreadIsLeft();
    }
  }

  /** One shard is stuck in a function, and the others wait for the rows that they lent to it. */
  @Test
  void cancellingWakesShardsThatWaitForTheirRows() throws Exception {
    long stuck = -1;
    long end = Long.MAX_VALUE - 1;
    Gate gate = new Gate(stuck);
    try (Job job = start(gate.probe())) {
      stage.play(script);
      stage.play(
          new Cue.Send(0, Programs.modifying(stuck, IntStream.range(0, 40)), end),
          new Cue.Watermark(end));
      job.await("the transaction to start", gate::isReached);
      job.cancel();
      assertNoThreadIsLeft();
    }
  }

  private Job start(Probe probe) throws Exception {
    return CLUSTER.submit(Programs.job(CLUSTER.environment(SETUP), stage, probe));
  }

  /** A task's thread outlives its job by a moment, but no worker does. */
  private void assertNoThreadIsLeft() throws InterruptedException {
    assertThat(threads("tsp-")).isEmpty();
    for (Thread task : threads("programs: ")) {
      task.join(60_000);
      assertThat(task.isAlive()).as(task.getName()).isFalse();
    }
  }

  private List<Thread> threads(String namePart) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !earlier.contains(thread) && thread.getName().contains(namePart))
        .toList();
  }
}
