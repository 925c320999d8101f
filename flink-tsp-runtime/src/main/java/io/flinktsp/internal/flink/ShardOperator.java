package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.engine.Schedule;
import io.flinktsp.internal.loan.LoopMessage;
import io.flinktsp.internal.row.Placement;
import io.flinktsp.internal.shard.Backlog;
import io.flinktsp.internal.shard.Engine;
import io.flinktsp.internal.shard.Overlap;
import io.flinktsp.internal.shard.Shard;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.shard.SharedSupply;
import io.flinktsp.internal.shard.SoleSupply;
import io.flinktsp.internal.time.Pacer;
import io.flinktsp.internal.time.Report;
import io.flinktsp.internal.time.Stride;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.sorted.state.BatchExecutionKeyedStateBackend;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Shard} on keyed state. Each input's records leave by a side output, and the main
 * output is the loop to the other shards.
 */
final class ShardOperator extends AbstractStreamOperator<Addressed<LoopMessage>>
    implements OneInputStreamOperator<Addressed<ShardInput>, Addressed<LoopMessage>>,
        BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final Definition definition;
  private final OutputTag<?>[] outputs;
  private transient @Nullable Running running;

  ShardOperator(Definition definition, List<OutputTag<?>> outputs) {
    this.definition = definition;
    this.outputs = outputs.toArray(new OutputTag<?>[0]);
  }

  @Override
  public void open() throws Exception {
    super.open();
    Edge tails = requireNonNull(Edge.of(this));
    Preconditions.checkDeployment(
        definition,
        getContainingTask().getJobConfiguration(),
        getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks(),
        tails.receivers());
    if (getKeyedStateBackend() instanceof BatchExecutionKeyedStateBackend) {
      throw Preconditions.batchMode(definition);
    }
    running = new Running(getRuntimeContext().getTaskInfo(), tails);
    running.open();
  }

  @Override
  public void processElement(StreamRecord<Addressed<ShardInput>> record) throws Exception {
    running().overlap.accept(record.getValue().message());
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    running().overlap.advance(watermark.getTimestamp());
  }

  /** Our barrier holds up what we send after it, so nobody may still be owed anything. */
  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    running().overlap.finish();
  }

  @Override
  public void endInput() throws Exception {
    running().overlap.finish();
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    if (getContainingTask().getEnvironment().getAllInputGates().length > 0
        && !Preconditions.alignsBarriers(getContainingTask().getJobConfiguration())) {
      return declined();
    }
    running().shard.save();
    return super.snapshotState(checkpointId, timestamp, options, streams);
  }

  /** A bundle has many keys. The store selects each as it needs it. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(running, super::close);
  }

  /**
   * Fails the snapshot in its asynchronous part, for a reason that Flink does not count against the
   * job. Throwing here, or any other exception there, would fail a job that has no checkpoint.
   */
  private OperatorSnapshotFutures declined() {
    FutureTask<SnapshotResult<KeyedStateHandle>> refusal =
        new FutureTask<>(
            () -> {
              throw new CheckpointException(
                  ("A savepoint of '%s' needs exactly-once checkpointing, without which Flink does"
                          + " not align its barriers. Set %s.")
                      .formatted(
                          definition.name(), CheckpointingOptions.CHECKPOINTING_INTERVAL.key()),
                  CheckpointFailureReason.TRIGGER_CHECKPOINT_FAILURE);
            });
    OperatorSnapshotFutures futures = new OperatorSnapshotFutures();
    futures.setKeyedStateManagedFuture(refusal);
    return futures;
  }

  private Running running() {
    return requireNonNull(running);
  }

  /** The parts that exist while the task runs. */
  private final class Running implements Overlap.Host, AutoCloseable {
    private final TaskInfo task;
    private final Settings settings = definition.settings();
    private final SerializerConfig config = getExecutionConfig().getSerializerConfig();
    private final MailboxExecutor mailbox =
        getContainingTask()
            .getMailboxExecutorFactory()
            .createExecutor(getOperatorConfig().getChainIndex());
    private final Stride stride = new Stride();
    private final Engine engine;
    private final Backlog backlog;
    private final Shard shard;
    private final Overlap overlap;
    private final Lookout lookout;

    // Null with one shard.
    private final @Nullable Loop loop;
    private final @Nullable SharedSupply shared;

    Running(TaskInfo task, Edge tails) throws Exception {
      this.task = task;
      Serializers serializers = new Serializers(definition, config);
      FlinkKeyGroups keyGroups = new FlinkKeyGroups(task.getMaxNumberOfParallelSubtasks());
      KeyedScope scope = new KeyedScope(getKeyedStateBackend(), keyGroups);
      ShardStore store = new KeyedStore(scope, definition, serializers);
      backlog = new Backlog(serializers, store, settings.unreleasedBytesHere(slots()));
      engine =
          new Engine(definition, config, getUserCodeClassloader(), poolId(), store, Schedule::of);
      int shards = task.getNumberOfParallelSubtasks();
      if (shards == 1) {
        loop = null;
        shared = null;
      } else {
        loop = new Loop(output, tails);
        shared =
            new SharedSupply(
                engine,
                backlog,
                task.getIndexOfThisSubtask(),
                new Placement(keyGroups, shards),
                SharedSupply.SLICE_SIZE,
                System::nanoTime,
                loop);
      }
      shard =
          new Shard(
              definition,
              engine,
              shared != null ? shared : new SoleSupply(engine, backlog),
              store,
              this);
      // In arrival order a router sizes its batches by how long they hold it up.
      boolean overlaps =
          shards == 1 && engine.workers() > 1 && scope.isOnHeap() && !settings.time().byArrival();
      overlap = new Overlap(shard, backlog, overlaps, this);
      lookout =
          new Lookout(
              definition,
              getRuntimeContext().getGlobalAggregateManager(),
              engine.activities(),
              Pacer.MAX_TICK_MILLIS);
    }

    void open() throws Exception {
      if (settings.time().byArrival()) {
        shard.aimWavesAt(settings.time().latencyTargetMillis());
      }
      shard.open();
      if (loop != null) {
        loop.introduceTo(task.getIndexOfThisSubtask());
      }
      lookout.start();
      ShardMetrics metrics = new ShardMetrics(definition, getMetricGroup());
      metrics.showWork(shard, engine);
      metrics.showTime(backlog, lookout);
      metrics.showLoans(shared != null ? shared::loans : () -> 0);
      if (settings.hotKeys() > 0) {
        metrics.showHotKeys(shard.hotKeys(), new Serializers(definition, config).catalog());
      }
      scheduleReport();
    }

    @Override
    @SuppressWarnings("unchecked") // Each tag has its function's output type.
    public void emit(int input, Object record, long timestamp) {
      output.collect((OutputTag<Object>) outputs[input], new StreamRecord<>(record, timestamp));
    }

    @Override
    public void emitWatermark(long watermark) throws Exception {
      ShardOperator.super.processWatermark(new Watermark(watermark));
    }

    @Override
    public void settle() throws Exception {
      if (shard.isSettled()) {
        return;
      }
      long size = backlog.size();
      long start = System.nanoTime();
      if (loop != null) {
        loop.settle(shard, requireNonNull(shared));
      }
      while (!shard.isSettled()) {
        shard.step();
      }
      stride.record(size - backlog.size(), System.nanoTime() - start);
    }

    @Override
    public void wake() {
      try {
        mailbox.execute(overlap::tryFinish, "emit outcomes");
      } catch (RejectedExecutionException closing) {
        // The task has failed or is cancelled, and wants no more output.
      }
    }

    @Override
    public void close() throws Exception {
      IOUtils.closeAll(lookout, overlap, shard, loop);
    }

    /**
     * The first report also finishes the restore, which other shards wait for even with no input.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
    private void scheduleReport() {
      getProcessingTimeService()
          .registerTimer(
              getProcessingTimeService().getCurrentProcessingTime() + Pacer.MAX_TICK_MILLIS,
              time -> {
                report();
                scheduleReport();
              });
    }

    /** While the runner has the shard, nothing is stored, so there is no horizon. */
    private void report() throws Exception {
      long horizon = overlap.tryFinish() ? backlog.horizon(stride.transactions()) : Long.MAX_VALUE;
      lookout.post(
          new Report.OfShard(
              task.getIndexOfThisSubtask(),
              task.getNumberOfParallelSubtasks(),
              horizon,
              backlog.highestRestored(),
              shard.tally().recentTransactionNanos()),
          horizon < Long.MAX_VALUE);
    }

    private int slots() {
      return getRuntimeContext()
          .getTaskManagerRuntimeInfo()
          .getConfiguration()
          .get(TaskManagerOptions.NUM_TASK_SLOTS);
    }

    /** A MiniCluster has several TaskManagers in one JVM, and only its metrics tell them apart. */
    private String poolId() {
      return getRuntimeContext().getJobInfo().getJobId()
          + "/"
          + getMetricGroup().getAllVariables().get("<tm_id>");
    }
  }
}
