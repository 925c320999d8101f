package io.flinktsp.shards;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Interpreter.Phase;
import io.flinktsp.oracle.Interpreter.Probe;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink's settings either leave the serial result alone, or are refused with a way out. */
class DeploymentITCase {
  private static final Setup NO_BUFFER_TIMEOUT =
      Programs.shards(3).parallelism(2).set(ExecutionOptions.BUFFER_TIMEOUT_ENABLED, false);

  @AutoClose private static final Cluster CLUSTER = new Cluster(4, 1);
  @AutoClose private final Stage stage = new Stage();

  @ParameterizedTest(name = "chaining {0}")
  @ValueSource(booleans = {true, false})
  void loansTravelWithoutABufferTimeout(boolean chaining) throws Exception {
    assertSerial(graph(NO_BUFFER_TIMEOUT.set(PipelineOptions.OPERATOR_CHAINING, chaining)));
  }

  /** A barrier would flush the routers' buffers too, so none comes. */
  @Test
  void aWatermarkReachesTheShardsWithoutABufferTimeout() throws Exception {
    Setup setup =
        NO_BUFFER_TIMEOUT
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(1))
            .set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ofDays(1));
    Shared<AtomicInteger> finished = new Shared<>(new AtomicInteger());
    Probe probe =
        (phase, program) -> {
          if (phase == Phase.POST_PROCESS) {
            finished.get().incrementAndGet();
          }
        };
    try (Job job = CLUSTER.submit(Programs.job(CLUSTER.environment(setup), stage, probe))) {
      for (int time = 1; time <= 5; time++) {
        int sent = time;
        stage.play(
            new Cue.Send(time % 2, Programs.modifying(time, IntStream.range(0, 20)), time),
            new Cue.Watermark(time));
        job.await("transaction " + sent, () -> finished.get().get() == sent);
      }
    }
  }

  @ParameterizedTest(name = "built with {0} shards, deployed with {1} and {2} tails")
  @CsvSource({"2, 4, 4", "4, 3, 4", "2, 1, 2"})
  void routersFollowParallelismOverrides(int built, int shards, int tails) throws Exception {
    Setup setup = Programs.shards(built).parallelism(2).set(PipelineOptions.MAX_PARALLELISM, 7);
    assertSerial(override(graph(setup), shards, tails));
  }

  @Test
  void fewerTailsThanShardsAreRefused() throws Exception {
    assertThat(failureOf(override(graph(Programs.shards(2)), 3, 2)))
        .contains("'programs' was deployed with 3 shards but 2 tails");
  }

  @Test
  void anOverrideCannotSplitASingleShard() throws Exception {
    assertThat(failureOf(override(graph(Programs.shards(1)), 2, 2)))
        .contains("deployed with parallelism 2", "Raise tsp.shards");
  }

  @Test
  void severalShardsAreRefusedWithoutCheckpointing() throws Exception {
    assertThat(failureOf(graph(Programs.shards(2).withoutCheckpointing())))
        .contains("need exactly-once checkpointing", "execution.checkpointing.interval");
  }

  @Test
  void atLeastOnceIsRefusedEvenIfSetAfterTheOperatorWasBuilt() throws Exception {
    StreamExecutionEnvironment env =
        Programs.job(CLUSTER.environment(Programs.shards(2)), stage, Probe.NONE);
    env.enableCheckpointing(100, CheckpointingMode.AT_LEAST_ONCE);

    assertThat(failureOf(env.getStreamGraph().getJobGraph()))
        .contains("is AT_LEAST_ONCE", "Set it to EXACTLY_ONCE");
  }

  @Test
  void checkpointingMayBeTurnedOnAfterTheOperatorWasBuilt() throws Exception {
    Setup setup = Programs.shards(2).withoutCheckpointing();
    StreamExecutionEnvironment env = Programs.job(CLUSTER.environment(setup), stage, Probe.NONE);
    env.enableCheckpointing(100);

    assertSerial(env.getStreamGraph().getJobGraph());
  }

  private JobGraph graph(Setup setup) {
    return Programs.job(CLUSTER.environment(setup), stage, Probe.NONE)
        .getStreamGraph()
        .getJobGraph();
  }

  private void assertSerial(JobGraph graph) throws Exception {
    List<Cue> script = Programs.script(51);
    try (Job job = CLUSTER.submit(graph)) {
      Programs.play(job, stage, script);
      Programs.finishAndCheck(job, stage, script);
    }
  }

  /** The input is empty and ends, so a job that is not refused finishes. */
  private String failureOf(JobGraph graph) throws Exception {
    stage.end();
    try (Job job = CLUSTER.submit(graph)) {
      return job.awaitFailure();
    }
  }

  /** Does as the autoscaler does. */
  private static JobGraph override(JobGraph graph, int shards, int tails) {
    Map<String, String> overrides = new HashMap<>();
    for (JobVertex vertex : graph.getVertices()) {
      if (vertex.getName().contains(": shard")) {
        overrides.put(vertex.getID().toHexString(), Integer.toString(shards));
      } else if (vertex.getName().contains(": tail")) {
        overrides.put(vertex.getID().toHexString(), Integer.toString(tails));
      }
    }
    assertThat(overrides).isNotEmpty();
    graph.getJobConfiguration().set(PipelineOptions.PARALLELISM_OVERRIDES, overrides);
    return graph;
  }
}
