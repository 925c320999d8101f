package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.engine.Schedule;
import io.flinktsp.internal.loan.LoopMessage;
import io.flinktsp.internal.row.Placement;
import io.flinktsp.internal.shard.Backlog;
import io.flinktsp.internal.shard.Engine;
import io.flinktsp.internal.shard.Shard;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.shard.SharedSupply;
import io.flinktsp.internal.shard.SoleSupply;
import io.flinktsp.internal.shard.WaveSupply;
import io.flinktsp.internal.time.Pacer;
import io.flinktsp.internal.time.Report;
import io.flinktsp.internal.time.Stride;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.flink.api.common.TaskInfo;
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
    implements OneInputStreamOperator<Addressed<ShardInput>, Addressed<LoopMessage>> {
  private static final long serialVersionUID = 1L;

  private final Definition definition;
  private final OutputTag<?>[] outputs;
  private transient @Nullable Shard shard;
  private transient @Nullable WaveSupply supply;
  private transient @Nullable Loop loop;
  private transient @Nullable Lookout lookout;
  private transient @Nullable Stride stride;

  ShardOperator(Definition definition, List<OutputTag<?>> outputs) {
    this.definition = definition;
    this.outputs = outputs.toArray(new OutputTag<?>[0]);
  }

  @Override
  public void open() throws Exception {
    super.open();
    TaskInfo task = getRuntimeContext().getTaskInfo();
    Edge tails = Edge.of(this);
    Preconditions.checkDeployment(
        definition,
        getContainingTask().getJobConfiguration(),
        task.getNumberOfParallelSubtasks(),
        tails == null ? 0 : tails.receivers());
    if (getKeyedStateBackend() instanceof BatchExecutionKeyedStateBackend) {
      throw Preconditions.batchMode(definition);
    }
    SerializerConfig config = getExecutionConfig().getSerializerConfig();
    Serializers serializers = new Serializers(definition, config);
    FlinkKeyGroups keyGroups = new FlinkKeyGroups(task.getMaxNumberOfParallelSubtasks());
    ShardStore store =
        new KeyedStore(new KeyedScope(getKeyedStateBackend(), keyGroups), definition, serializers);
    Engine engine =
        new Engine(definition, config, getUserCodeClassloader(), poolId(), store, Schedule::of);
    int slots =
        getRuntimeContext()
            .getTaskManagerRuntimeInfo()
            .getConfiguration()
            .get(TaskManagerOptions.NUM_TASK_SLOTS);
    Backlog backlog =
        new Backlog(serializers, store, definition.settings().unreleasedBytesHere(slots));
    if (task.getNumberOfParallelSubtasks() == 1) {
      supply = new SoleSupply(engine, backlog);
    } else {
      Placement placement = new Placement(keyGroups, task.getNumberOfParallelSubtasks());
      loop = new Loop(output, requireNonNull(tails));
      supply =
          new SharedSupply(
              engine,
              backlog,
              task.getIndexOfThisSubtask(),
              placement,
              SharedSupply.SLICE_SIZE,
              System::nanoTime,
              loop);
    }
    shard = new Shard(definition, engine, supply, store, this::emit);
    if (definition.settings().time().byArrival()) {
      shard.aimWavesAt(definition.settings().time().latencyTargetMillis());
    }
    shard.open();
    if (loop != null) {
      loop.introduceTo(task.getIndexOfThisSubtask());
    }
    stride = new Stride();
    lookout =
        new Lookout(
            definition,
            getRuntimeContext().getGlobalAggregateManager(),
            engine.activities(),
            Pacer.MAX_TICK_MILLIS);
    lookout.start();
    showMetrics(shard, engine, supply, lookout);
    scheduleReport();
  }

  @Override
  public void processElement(StreamRecord<Addressed<ShardInput>> record) throws Exception {
    settled().accept(record.getValue().message());
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    advance(watermark.getTimestamp());
    super.processWatermark(watermark);
  }

  /** Our barrier holds up what we send after it, so nobody may still be owed anything. */
  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    settled();
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    if (getContainingTask().getEnvironment().getAllInputGates().length > 0
        && !Preconditions.alignsBarriers(getContainingTask().getJobConfiguration())) {
      return declined();
    }
    settled().save();
    return super.snapshotState(checkpointId, timestamp, options, streams);
  }

  /** A bundle has many keys. The store selects each as it needs it. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(lookout, shard, loop, super::close);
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

  /** A MiniCluster has several TaskManagers in one JVM, and only its metrics tell them apart. */
  private String poolId() {
    return getRuntimeContext().getJobInfo().getJobId()
        + "/"
        + getMetricGroup().getAllVariables().get("<tm_id>");
  }

  @SuppressWarnings("unchecked") // Each tag has its function's output type.
  private void emit(int input, Object record, long timestamp) {
    output.collect((OutputTag<Object>) outputs[input], new StreamRecord<>(record, timestamp));
  }

  private void advance(long watermark) throws Exception {
    settled().advance(watermark);
    Backlog backlog = requireNonNull(supply).backlog();
    long size = backlog.size();
    long start = System.nanoTime();
    settled();
    requireNonNull(stride).record(size - backlog.size(), System.nanoTime() - start);
  }

  /**
   * The first report also finishes the restore, for which other shards wait even if no input comes.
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

  private void report() throws Exception {
    settled();
    Backlog backlog = requireNonNull(supply).backlog();
    TaskInfo task = getRuntimeContext().getTaskInfo();
    long horizon = backlog.horizon(requireNonNull(stride).transactions());
    requireNonNull(lookout)
        .post(
            new Report.OfShard(
                task.getIndexOfThisSubtask(),
                task.getNumberOfParallelSubtasks(),
                horizon,
                backlog.highestRestored(),
                settled().tally().recentTransactionNanos()),
            horizon < Long.MAX_VALUE);
  }

  private void showMetrics(Shard shard, Engine engine, WaveSupply supply, Lookout lookout) {
    ShardMetrics metrics = new ShardMetrics(definition, getMetricGroup());
    metrics.showWork(shard, engine);
    metrics.showTime(supply.backlog(), lookout);
    metrics.showLoans(supply instanceof SharedSupply shared ? shared::loans : () -> 0);
    if (definition.settings().hotKeys() > 0) {
      metrics.showHotKeys(
          shard.hotKeys(),
          new Serializers(definition, getExecutionConfig().getSerializerConfig()).catalog());
    }
  }

  /** Returns the shard, once it has finished all that is released. */
  private Shard settled() throws Exception {
    Shard shard = requireNonNull(this.shard);
    if (supply instanceof SharedSupply shared) {
      requireNonNull(loop).settle(shard, shared);
    }
    while (!shard.isSettled()) {
      shard.step();
    }
    return shard;
  }
}
