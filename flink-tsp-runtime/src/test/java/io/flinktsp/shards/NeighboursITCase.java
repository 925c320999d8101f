package io.flinktsp.shards;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import java.util.List;
import java.util.Random;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Operators that share a job, a cluster or a JVM keep their loans and rows apart. */
class NeighboursITCase {
  private static final Setup SETUP = Programs.shards(2).parallelism(2).unaligned(true).restarts(1);
  private static final String SECOND_SINK = "second verdicts";

  @AutoClose private static final Cluster CLUSTER = new Cluster(2, 2);
  @AutoClose private final Stage stage = new Stage();
  @AutoClose private final Stage otherStage = new Stage();

  private final List<Cue> script = Programs.script(61);

  @Test
  void twoOperatorsRunSideBySide() throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(SETUP);
    List<DataStream<Program>> sources = Programs.sources(env, stage);
    Programs.sink(stage, Programs.SINK, Programs.operator("left", sources, Probe.NONE));
    Programs.sink(stage, SECOND_SINK, Programs.operator("right", sources, Probe.NONE));

    runWithAFailure(env);
    Verdict.assertSame(stage.values(SECOND_SINK), SerialExecutor.verdictsOf(script));
  }

  /** The second operator's routers run in the tasks of the first one's shards. */
  @Test
  void oneOperatorFeedsAnother() throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(SETUP);
    List<DataStream<Verdict>> first =
        Programs.operator("first", Programs.sources(env, stage), Probe.NONE);
    List<DataStream<Program>> sequels =
        first.stream().<DataStream<Program>>map(v -> v.map(NeighboursITCase::sequelOf)).toList();
    Programs.sink(stage, Programs.SINK, first);
    Programs.sink(stage, SECOND_SINK, Programs.operator("second", sequels, Programs.SLOW));

    runWithAFailure(env);
    List<Cue> secondScript =
        SerialExecutor.verdictsOf(script).stream()
            .<Cue>map(verdict -> new Cue.Send(0, sequelOf(verdict), verdict.timestamp()))
            .toList();
    Verdict.assertSame(stage.values(SECOND_SINK), SerialExecutor.verdictsOf(secondScript));
  }

  @Test
  void twoJobsShareACluster() throws Exception {
    runTogether(CLUSTER, new JobID(), new JobID());
  }

  /** Application mode gives each run of a job the same id. */
  @Test
  void twoJobsWithOneIdShareAJvm() throws Exception {
    JobID id = new JobID();
    try (Cluster other = new Cluster(2, 1)) {
      runTogether(other, id, id);
    }
  }

  private void runWithAFailure(StreamExecutionEnvironment env) throws Exception {
    try (Job job = CLUSTER.submit(env)) {
      Programs.play(job, stage, Programs.part(script, 0, 2));
      job.checkpoint();
      stage.arm(Place.SINK, 300);
      stage.play(Programs.part(script, 1, 2));
      job.await("a restore", () -> stage.restoredUnreleased() > 0);
      Programs.finishAndCheck(job, stage, script);
    }
  }

  private void runTogether(Cluster otherCluster, JobID id, JobID otherId) throws Exception {
    List<Cue> otherScript = Programs.script(62);
    try (Job job = start(CLUSTER, id, stage);
        Job other = start(otherCluster, otherId, otherStage)) {
      Programs.play(job, stage, List.of());
      Programs.play(other, otherStage, List.of());
      stage.play(script);
      otherStage.play(otherScript);
      Programs.finishAndCheck(job, stage, script);
      Programs.finishAndCheck(other, otherStage, otherScript);
    }
  }

  private static Job start(Cluster cluster, JobID id, Stage stage) throws Exception {
    StreamExecutionEnvironment env =
        Programs.job(cluster.environment(SETUP.restarts(0)), stage, Probe.NONE);
    JobGraph graph = env.getStreamGraph().getJobGraph();
    graph.setJobID(id);
    return cluster.submit(graph);
  }

  private static Program sequelOf(Verdict verdict) {
    return Programs.modifying(verdict.id(), new Random(verdict.detail().hashCode()).ints(3, 0, 20));
  }
}
