package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.schedule.Schedule;
import io.flinktsp.internal.shard.DistributedWaves;
import io.flinktsp.internal.shard.Engine;
import io.flinktsp.internal.shard.Intake;
import io.flinktsp.internal.shard.LocalWaves;
import io.flinktsp.internal.shard.Overlap;
import io.flinktsp.internal.shard.ReadAhead;
import io.flinktsp.internal.shard.Reporter;
import io.flinktsp.internal.shard.Shard;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.time.Pacer;
import io.flinktsp.internal.time.Report;
import io.flinktsp.internal.time.Stride;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** The parts of a {@link ShardOperator} that exist while its task runs, and their wiring. */
final class RunningShard implements Intake.Host, AutoCloseable {
  private final ShardOperator operator;
  private final Definition definition;
  private final TaskInfo task;
  private final Settings settings;
  private final SerializerConfig config;
  private final MailboxExecutor mailbox;
  private final AtomicBoolean waking = new AtomicBoolean();
  private final Stride stride = new Stride();
  private final Engine engine;
  private final Backlog backlog;
  private final Shard shard;
  private final Intake intake;
  private final Monitor lookout;

  // Null with one shard.
  private final @Nullable Loop loop;
  private final @Nullable DistributedWaves shared;

  RunningShard(
      ShardOperator operator,
      Definition definition,
      Output<StreamRecord<Addressed<LoopMessage>>> output,
      Edge tails)
      throws Exception {
    this.operator = operator;
    this.definition = definition;
    task = operator.getRuntimeContext().getTaskInfo();
    settings = definition.settings();
    config = operator.getExecutionConfig().getSerializerConfig();
    mailbox =
        operator
            .getContainingTask()
            .getMailboxExecutorFactory()
            .createExecutor(operator.getOperatorConfig().getChainIndex());
    Serializers serializers = new Serializers(definition, config);
    FlinkKeyGroups keyGroups = new FlinkKeyGroups(task.getMaxNumberOfParallelSubtasks());
    KeyedScope scope = new KeyedScope(operator.getKeyedStateBackend(), keyGroups);
    ShardStore store = new KeyedStore(scope, definition, serializers);
    backlog = new Backlog(serializers, store, settings.unreleasedBytesHere(slots()));
    engine =
        new Engine(
            definition, config, operator.getUserCodeClassloader(), poolId(), store, Schedule::of);
    int shards = task.getNumberOfParallelSubtasks();
    if (shards == 1) {
      loop = null;
      shared = null;
    } else {
      loop = new Loop(output, tails, this::wake);
      shared =
          new DistributedWaves(
              engine,
              backlog,
              task.getIndexOfThisSubtask(),
              new Placement(keyGroups, shards),
              DistributedWaves.ROUND_SIZE,
              System::nanoTime,
              loop);
    }
    shard =
        new Shard(
            definition,
            engine,
            shared != null ? shared : new LocalWaves(engine, backlog),
            store,
            this);
    // In arrival order a router sizes its batches by how long they hold it up.
    boolean byArrival = settings.time().byArrival();
    intake =
        shards > 1 && !byArrival
            ? new ReadAhead(shard, backlog, this)
            : new Overlap(
                shard, backlog, !byArrival && engine.workers() > 1 && scope.isOnHeap(), this);
    lookout =
        new Monitor(
            definition,
            operator.getRuntimeContext().getGlobalAggregateManager(),
            engine.activities(),
            Pacer.MAX_TICK_MILLIS);
  }

  void open() throws Exception {
    if (settings.time().byArrival()) {
      shard.aimWavesAt(settings.time().latencyTargetMillis());
    }
    if (!definition.observers().isEmpty()) {
      shard.reportBy(
          new Reporter(
              definition,
              new Serializers(definition, config),
              task.getIndexOfThisSubtask(),
              task.getNumberOfParallelSubtasks()));
    }
    shard.open();
    if (loop != null) {
      loop.introduceTo(task.getIndexOfThisSubtask());
    }
    lookout.start();
    ShardMetrics metrics = new ShardMetrics(definition, operator.getMetricGroup());
    metrics.showWork(shard, engine);
    metrics.showTime(backlog, lookout);
    metrics.showLoans(shared != null ? shared::loans : () -> 0);
    if (settings.hotKeys() > 0) {
      metrics.showHotKeys(shard.hotKeys(), new Serializers(definition, config).catalog());
    }
    scheduleReport();
  }

  Intake intake() {
    return intake;
  }

  Shard shard() {
    return shard;
  }

  @Override
  public void emit(int input, Object record, long timestamp) {
    operator.emit(input, record, timestamp);
  }

  @Override
  public void emitWatermark(long watermark) throws Exception {
    operator.emitWatermark(watermark);
  }

  @Override
  public void settle() throws Exception {
    if (shard.isSettled()) {
      return;
    }
    long size = backlog.size();
    long start = System.nanoTime();
    if (loop != null) {
      loop.settle(shard, requireNonNull(shared), true);
    }
    while (!shard.isSettled()) {
      shard.step();
    }
    stride.record(size - backlog.size(), System.nanoTime() - start);
  }

  @Override
  public boolean trySettle() throws Exception {
    return requireNonNull(loop).settle(shard, requireNonNull(shared), false);
  }

  @Override
  public void wake() {
    if (waking.getAndSet(true)) {
      return;
    }
    try {
      mailbox.execute(
          () -> {
            waking.set(false);
            intake.tryFinish();
          },
          "emit outcomes");
    } catch (RejectedExecutionException closing) {
      // The task has failed or is cancelled, and wants no more output.
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(lookout, intake, shard, loop);
  }

  /** The first report also finishes the restore, which other shards wait for even with no input. */
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  private void scheduleReport() {
    operator
        .getProcessingTimeService()
        .registerTimer(
            operator.getProcessingTimeService().getCurrentProcessingTime() + Pacer.MAX_TICK_MILLIS,
            time -> {
              report();
              operator.flushToMerger();
              scheduleReport();
            });
  }

  /** While the shard is left unsettled, nothing is stored, so there is no horizon. */
  private void report() throws Exception {
    long horizon = intake.tryFinish() ? backlog.horizon(stride.transactions()) : Long.MAX_VALUE;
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
    return operator
        .getRuntimeContext()
        .getTaskManagerRuntimeInfo()
        .getConfiguration()
        .get(TaskManagerOptions.NUM_TASK_SLOTS);
  }

  /** A MiniCluster has several TaskManagers in one JVM, and only its metrics tell them apart. */
  private String poolId() {
    return operator.getRuntimeContext().getJobInfo().getJobId()
        + "/"
        + operator.getMetricGroup().getAllVariables().get("<tm_id>");
  }
}
