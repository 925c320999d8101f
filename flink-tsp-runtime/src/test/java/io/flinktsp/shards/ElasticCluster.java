package io.flinktsp.shards;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.flinktsp.cluster.Cluster;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A MiniCluster with the adaptive scheduler and one job, whose TaskManagers come and go. */
final class ElasticCluster implements AutoCloseable {
  private static final long PATIENCE_SECONDS = 120;

  private final MiniCluster flink;
  private JobID job;
  private CompletableFuture<JobResult> result;

  /** Starts TaskManagers of one slot each. */
  ElasticCluster(int taskManagers) throws Exception {
    Configuration configuration =
        new Configuration()
            .set(JobManagerOptions.SCHEDULER, JobManagerOptions.SchedulerType.Adaptive)
            .set(
                JobManagerOptions.SCHEDULER_SUBMISSION_RESOURCE_STABILIZATION_TIMEOUT,
                Duration.ZERO)
            .set(
                JobManagerOptions.SCHEDULER_EXECUTING_RESOURCE_STABILIZATION_TIMEOUT, Duration.ZERO)
            .set(JobManagerOptions.SCHEDULER_EXECUTING_COOLDOWN_AFTER_RESCALING, Duration.ZERO);
    flink = Cluster.start(taskManagers, 1, configuration);
  }

  void submit(StreamExecutionEnvironment env) throws Exception {
    job = flink.submitJob(env.getStreamGraph().getJobGraph()).get().getJobID();
    result = flink.requestJobResult(job);
  }

  void addTaskManager() throws Exception {
    flink.startTaskManager();
  }

  void removeTaskManager(int index) throws Exception {
    flink.terminateTaskManager(index).get(PATIENCE_SECONDS, SECONDS);
  }

  void awaitRunningShards(long shards) throws Exception {
    await(
        shards + " running shards",
        () ->
            graph().getAllVertices().values().stream()
                .filter(vertex -> vertex.getName().contains(": shard"))
                .anyMatch(vertex -> vertex.getParallelism() == shards && isRunning(vertex)));
  }

  /** Waits for two more checkpoints, the second of which began after this call. */
  void awaitCheckpoint() throws Exception {
    long completed = completedCheckpoints();
    await("a checkpoint", () -> completedCheckpoints() >= completed + 2);
  }

  void awaitSuccess() throws Exception {
    result.get(PATIENCE_SECONDS, SECONDS).toJobExecutionResult(getClass().getClassLoader());
  }

  void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
    while (!condition.call()) {
      if (result.isDone()) {
        awaitSuccess();
      }
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Waited in vain for " + what);
      }
      Thread.sleep(10);
    }
  }

  @Override
  public void close() throws Exception {
    flink.close();
  }

  private long completedCheckpoints() throws Exception {
    return graph().getCheckpointStatsSnapshot().getCounts().getNumberOfCompletedCheckpoints();
  }

  private AccessExecutionGraph graph() throws Exception {
    return flink.getExecutionGraph(job).get(PATIENCE_SECONDS, SECONDS);
  }

  private static boolean isRunning(AccessExecutionJobVertex vertex) {
    return vertex.getTaskVertices().length > 0
        && Arrays.stream(vertex.getTaskVertices())
            .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
  }
}
