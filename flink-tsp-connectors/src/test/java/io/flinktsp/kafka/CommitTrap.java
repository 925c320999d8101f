package io.flinktsp.kafka;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Chained before a sink, it holds one subtask between a checkpoint that has records and their
 * commit, and then fails it. Only the restored job can commit those records.
 */
final class CommitTrap extends AbstractStreamOperator<String>
    implements OneInputStreamOperator<String, String> {
  private static final long serialVersionUID = 1L;

  private static final AtomicBoolean armed = new AtomicBoolean();
  private static final AtomicLong completed = new AtomicLong();
  private static volatile long held;
  private static volatile CountDownLatch release;

  private boolean hasRecords;

  /** Returns the stream for the sink, with a task of its own and another to see checkpoints end. */
  static DataStream<String> before(DataStream<String> lines) {
    return lines.map(new Witness()).rebalance().transform("trap", Types.STRING, new CommitTrap());
  }

  static void arm() {
    held = Long.MAX_VALUE;
    completed.set(0);
    release = new CountDownLatch(1);
    armed.set(true);
  }

  static boolean holdsCompletedCheckpoint() {
    return completed.get() >= held;
  }

  static void fail() {
    release.countDown();
  }

  @Override
  public void processElement(StreamRecord<String> record) {
    hasRecords = true;
    output.collect(record);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    if (hasRecords && armed.getAndSet(false)) {
      held = checkpointId;
      // This mail is ahead of the one that will say that the checkpoint is complete.
      getContainingTask()
          .getMailboxExecutorFactory()
          .createExecutor(-1)
          .execute(
              () -> {
                release.await();
                throw new IllegalStateException("Injected before a commit");
              },
              "trap");
    }
    hasRecords = false;
  }

  private static final class Witness implements MapFunction<String, String>, CheckpointListener {
    private static final long serialVersionUID = 1L;

    @Override
    public String map(String line) {
      return line;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
      completed.accumulateAndGet(checkpointId, Math::max);
    }
  }
}
