package io.flinktsp.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.util.ExceptionUtils;

/** A submitted job. Closing it cancels it, so that a failed test frees the slots for the next. */
public final class Job implements AutoCloseable {
  /** Turns a hang into a failure. No test comes near it. */
  private static final long PATIENCE_SECONDS = 120;

  private final MiniCluster flink;
  private final JobGraph graph;
  private final JobID id;
  private final String savepoints;
  private final CompletableFuture<JobResult> result;

  Job(MiniCluster flink, JobGraph graph, String savepoints) {
    this.flink = flink;
    this.graph = graph;
    this.id = graph.getJobID();
    this.savepoints = savepoints;
    result = flink.requestJobResult(id);
  }

  public JobGraph graph() {
    return graph;
  }

  /** Waits for the job to finish, and throws what failed it otherwise. */
  public void awaitSuccess() throws Exception {
    result.get(PATIENCE_SECONDS, SECONDS).toJobExecutionResult(getClass().getClassLoader());
  }

  /** Waits for the job to fail, and returns the stack trace with all causes. */
  public String awaitFailure() throws Exception {
    return result
        .get(PATIENCE_SECONDS, SECONDS)
        .getSerializedThrowable()
        .orElseThrow(() -> new AssertionError("The job did not fail"))
        .getFullStringifiedStackTrace();
  }

  /** Waits for something that the running job brings about, and throws if the job ends first. */
  public void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
    for (boolean ended = false; !condition.call(); ended = result.isDone()) {
      if (ended) {
        awaitSuccess();
      }
      if (ended || System.nanoTime() - deadline > 0) {
        throw new AssertionError("Waited in vain for " + what);
      }
      Thread.sleep(5);
    }
  }

  /** Waits for a checkpoint that starts after this call. Flink declines while tasks restart. */
  public void checkpoint() throws Exception {
    await("the job to start", () -> flink.getJobStatus(id).get() != JobStatus.INITIALIZING);
    await(
        "a checkpoint",
        () -> {
          try {
            flink.triggerCheckpoint(id).get(PATIENCE_SECONDS, SECONDS);
            return true;
          } catch (ExecutionException e) {
            if (ExceptionUtils.findThrowable(e, CheckpointException.class).isEmpty()
                && !result.isDone()) {
              throw e;
            }
            return false;
          }
        });
  }

  public CompletedCheckpointStats lastCheckpoint() throws Exception {
    return flink
        .getExecutionGraph(id)
        .get()
        .getCheckpointStatsSnapshot()
        .getHistory()
        .getLatestCompletedCheckpoint();
  }

  /** Takes a savepoint in the format that every backend reads, and returns its path. */
  public String savepoint() throws Exception {
    await("all tasks to run", this::isRunning);
    return flink
        .triggerSavepoint(id, savepoints, false, SavepointFormatType.CANONICAL)
        .get(PATIENCE_SECONDS, SECONDS);
  }

  /** Stops the job without draining it, and returns the savepoint's path. */
  public String stopWithSavepoint() throws Exception {
    return stop(/* drain= */ false, SavepointFormatType.CANONICAL);
  }

  /** The same, with a savepoint in the backend's own format. */
  public String stopWithNativeSavepoint() throws Exception {
    return stop(/* drain= */ false, SavepointFormatType.NATIVE);
  }

  /** Stops the job as {@code flink stop --drain} does, and returns the savepoint's path. */
  public String drain() throws Exception {
    return stop(/* drain= */ true, SavepointFormatType.CANONICAL);
  }

  private String stop(boolean drain, SavepointFormatType format) throws Exception {
    await("all tasks to run", this::isRunning);
    String path =
        flink.stopWithSavepoint(id, savepoints, drain, format).get(PATIENCE_SECONDS, SECONDS);
    awaitSuccess();
    return path;
  }

  /** Cancels the job unless it has ended, and waits until its tasks have. */
  public void cancel() throws Exception {
    if (!result.isDone()) {
      // Refused if the job has ended meanwhile, which is as good.
      flink.cancelJob(id).exceptionally(ended -> null).get(PATIENCE_SECONDS, SECONDS);
    }
    result.get(PATIENCE_SECONDS, SECONDS);
  }

  @Override
  public void close() throws Exception {
    cancel();
  }

  private boolean isRunning() throws Exception {
    int running = 0;
    for (AccessExecutionVertex task : flink.getExecutionGraph(id).get().getAllExecutionVertices()) {
      if (task.getExecutionState() == ExecutionState.RUNNING) {
        running++;
      } else if (task.getExecutionState() != ExecutionState.FINISHED) {
        return false;
      }
    }
    return running > 0;
  }
}
