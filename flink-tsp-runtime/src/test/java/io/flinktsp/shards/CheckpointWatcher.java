package io.flinktsp.shards;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Passes records on, notes what it hears of checkpoints, and declines them when told to. */
final class CheckpointWatcher<T> extends AbstractStreamOperator<T>
    implements OneInputStreamOperator<T, T> {
  private static final long serialVersionUID = 1L;

  private final Shared<Board> board;
  private boolean awaitsWatermark;

  /** What a test shares with some watchers. */
  static final class Board {
    final AtomicBoolean declining = new AtomicBoolean();
    final AtomicInteger aborts = new AtomicInteger();

    /** For each checkpoint, the subtasks that took it. */
    final Map<Long, Set<Integer>> takers = new ConcurrentHashMap<>();

    /** Checkpoint actions that ran inside a call to the library, which must have yielded. */
    final AtomicInteger nestedActions = new AtomicInteger();

    /** Snapshots that were taken between a record and the next watermark. */
    final AtomicInteger tornSnapshots = new AtomicInteger();
  }

  private CheckpointWatcher(Shared<Board> board) {
    this.board = board;
  }

  /** Adds a watcher to the task of the stream's operator. */
  static <T> DataStream<T> watch(DataStream<T> stream, Shared<Board> board) {
    return stream
        .transform("watcher", stream.getType(), new CheckpointWatcher<T>(board))
        .setParallelism(stream.getParallelism());
  }

  @Override
  public void processElement(StreamRecord<T> record) {
    awaitsWatermark = true;
    output.collect(record);
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    awaitsWatermark = false;
    super.processWatermark(watermark);
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    noteNesting();
    if (awaitsWatermark) {
      board.get().tornSnapshots.incrementAndGet();
    }
    OperatorSnapshotFutures futures =
        super.snapshotState(checkpointId, timestamp, options, streams);
    board
        .get()
        .takers
        .computeIfAbsent(checkpointId, id -> ConcurrentHashMap.newKeySet())
        .add(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
    if (board.get().declining.get()) {
      futures.setOperatorStateRawFuture(
          new FutureTask<>(
              () -> {
                throw new IOException("Declined by the test");
              }));
    }
    return futures;
  }

  @Override
  public void notifyCheckpointAborted(long checkpointId) {
    noteNesting();
    board.get().aborts.incrementAndGet();
  }

  private void noteNesting() {
    if (Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(frame -> frame.getClassName().startsWith("io.flinktsp.internal."))) {
      board.get().nestedActions.incrementAndGet();
    }
  }
}
