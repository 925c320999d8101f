package io.flinktsp.internal.flink;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.concurrent.FutureUtils;

/** Snapshots that fail with a message which says what to change. */
public final class SnapshotFailures {
  /** Flink throws a plain {@code IOException} with these words. */
  private static final String TOO_LARGE = "larger than the maximum permitted memory-backed state";

  private SnapshotFailures() {}

  /**
   * Fails the snapshot in its asynchronous part, for a reason that Flink does not count against the
   * job. Throwing at once, or any other exception there, would fail a job that has no checkpoint.
   */
  static OperatorSnapshotFutures unaligned(String operator) {
    OperatorSnapshotFutures futures = new OperatorSnapshotFutures();
    futures.setKeyedStateManagedFuture(
        new FutureTask<>(
            () -> {
              throw new CheckpointException(
                  ("A savepoint of '%s' needs exactly-once checkpointing, without which Flink does"
                          + " not align its barriers. Set %s.")
                      .formatted(operator, CheckpointingOptions.CHECKPOINTING_INTERVAL.key()),
                  CheckpointFailureReason.TRIGGER_CHECKPOINT_FAILURE);
            }));
    return futures;
  }

  /** Has a snapshot that outgrows the JobManager's storage name the setting that cures this. */
  public static OperatorSnapshotFutures explainingSize(
      OperatorSnapshotFutures futures,
      CheckpointStreamFactory streams,
      String operator,
      Environment task) {
    if (streams instanceof MemCheckpointStreamFactory) {
      RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot =
          futures.getKeyedStateManagedFuture();
      futures.setKeyedStateManagedFuture(
          new FutureTask<>(() -> take(snapshot, operator, task)) {
            @Override
            public boolean cancel(boolean interrupt) {
              snapshot.cancel(interrupt);
              return super.cancel(interrupt);
            }
          });
    }
    return futures;
  }

  private static <T> T take(RunnableFuture<T> snapshot, String operator, Environment task)
      throws Exception {
    try {
      return FutureUtils.runIfNotDoneAndGet(snapshot);
    } catch (ExecutionException e) {
      if (ExceptionUtils.findThrowableWithMessage(e, TOO_LARGE).isEmpty()) {
        throw e;
      }
      IOException explained =
          new IOException(
              ("The state of '%s', which includes the events that wait for a watermark, is too large"
                      + " for the JobManager's memory, where Flink keeps checkpoints by default. Set %s"
                      + " to a folder that all machines share, and leave %s unset.")
                  .formatted(
                      operator,
                      CheckpointingOptions.CHECKPOINTS_DIRECTORY.key(),
                      CheckpointingOptions.CHECKPOINT_STORAGE.key()),
              e.getCause());
      if (task.getJobConfiguration().get(CheckpointingOptions.TOLERABLE_FAILURE_NUMBER) == 0) {
        // Flink would fail the job for a checkpoint that counts, and leave out the cause.
        task.failExternally(explained);
        throw new CheckpointException(
            CheckpointFailureReason.TRIGGER_CHECKPOINT_FAILURE, explained);
      }
      throw explained;
    }
  }
}
