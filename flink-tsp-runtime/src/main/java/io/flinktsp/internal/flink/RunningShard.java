package io.flinktsp.internal.flink;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.format.StoredValues;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.HandedBundle;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.shard.RunnerThread;
import io.flinktsp.internal.shard.ShardDriver;
import io.flinktsp.internal.shard.ShardHost;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.shard.Waits;
import io.flinktsp.internal.store.SpillFile;
import io.flinktsp.internal.time.Pacer;
import io.flinktsp.internal.time.Report;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a {@link ShardOperator} that exist while its task runs. It steps a {@link
 * ShardDriver} on the task thread, and does all the waiting for it.
 */
final class RunningShard implements ShardHost, AutoCloseable {
  /** A channel holds little, so a shard that works for longer without reading stops the routers. */
  private static final long MAX_STRETCH_NANOS = 200_000;

  private final ShardOperator operator;
  private final Definition definition;
  private final TaskInfo task;
  private final Settings settings;
  private final SerializerConfig config;
  private final MailboxExecutor mailbox;
  private final AtomicBoolean waking = new AtomicBoolean();
  private final Semaphore wakes = new Semaphore(0);
  private final RunnerThread runner = new RunnerThread();
  private final SpillFile spill;
  private final ShardDriver driver;
  private final Handoff handoff;
  private final Monitor monitor;

  /** Null with one shard. */
  private final @Nullable Loop loop;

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
    int slots = TaskMemory.slots(operator);
    ShardStore store = new KeyedStore(scope, definition, serializers, slots);
    spill = TaskMemory.spillFile(operator, settings);
    ShardDriver.Builder builder =
        ShardDriver.builder(definition, config, operator.getUserCodeClassloader(), store)
            .poolId(TaskMemory.nameOfJobHere(operator))
            .mergers(operator.mergers())
            .spillTo(spill, table -> StoredValues.of(serializers, table))
            .backlogBytes(settings.memory().unreleasedBytesHere(slots))
            .waveBytes(settings.memory().waveBytesHere(slots));
    int shards = task.getNumberOfParallelSubtasks();
    loop = shards == 1 ? null : new Loop(output, tails);
    if (loop != null) {
      builder.peers(task.getIndexOfThisSubtask(), new Placement(keyGroups, shards), loop);
    } else if (settings.workersHere() > 1 && scope.isOnHeap()) {
      builder.runner(runner);
    }
    driver = builder.build(this);
    handoff = new Handoff(Handoff.nameOf(operator, definition, task.getIndexOfThisSubtask()));
    monitor =
        new Monitor(
            definition,
            operator.getRuntimeContext().getGlobalAggregateManager(),
            driver.engine().activities(),
            Pacer.MAX_TICK_MILLIS);
  }

  void open() throws Exception {
    driver.open();
    handoff.open();
    if (loop != null) {
      loop.introduce(driver.inbox(), task.getIndexOfThisSubtask());
    }
    monitor.start();
    ShardMetrics metrics = new ShardMetrics(definition, operator.getMetricGroup());
    metrics.showWork(driver.shard(), driver.engine());
    metrics.showTime(driver.backlog(), monitor);
    metrics.showTimers(driver.engine()::pendingTimers);
    metrics.showExchange(driver::exchange);
    metrics.showHandoffs(handoff::transactions);
    metrics.showWaits(
        Objects.requireNonNullElseGet(
            driver.waits(),
            () -> new Waits(definition.functions().size(), definition.tables().size())),
        () -> new Serializers(definition, config).catalog());
    if (settings.hotKeys() > 0) {
      metrics.showHotKeys(driver.shard().hotKeys(), new Serializers(definition, config).catalog());
    }
    scheduleReport();
  }

  void accept(ShardInput input) throws Exception {
    driver.accept(input instanceof HandedBundle token ? handoff.take(token) : input);
    proceed();
  }

  void advance(long watermark) throws Exception {
    driver.advance(watermark);
    proceed();
  }

  /** Returns with all input passed on, the shard settled, and all its output emitted. */
  void finish() throws Exception {
    stepUntil(driver::isIdle);
  }

  void save() throws Exception {
    driver.shard().save();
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
  public void wake() {
    wakes.release();
    if (waking.getAndSet(true)) {
      return;
    }
    try {
      mailbox.execute(
          () -> {
            waking.set(false);
            proceed();
          },
          "emit outcomes");
    } catch (RejectedExecutionException closing) {
      // The task has failed or is cancelled, and wants no more output.
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(handoff, monitor, runner, driver, loop, spill);
  }

  /** Does the work that is at hand, and returns when the task may read more input. */
  private void proceed() throws Exception {
    stepUntil(driver::wantsInput);
  }

  /**
   * Steps the driver until the condition holds and there is no work, or one shard among several has
   * worked for a stretch. It waits by parking: yielding to the mailbox would run checkpoint actions
   * in the middle of a drain.
   */
  private void stepUntil(BooleanSupplier mayReturn) throws Exception {
    long start = System.nanoTime();
    while (true) {
      wakes.drainPermits(); // The step sees whatever these were for.
      if (!driver.step()) {
        if (mayReturn.getAsBoolean()) {
          return;
        }
        wakes.acquire();
      } else if (loop != null
          && System.nanoTime() - start > MAX_STRETCH_NANOS
          && !driver.isIdle()
          && mayReturn.getAsBoolean()) {
        wake();
        return;
      }
    }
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
    proceed();
    Backlog backlog = driver.backlog();
    long horizon = driver.isIdle() ? backlog.horizon(driver.strideTransactions()) : Long.MAX_VALUE;
    monitor.post(
        new Report.OfShard(
            task.getIndexOfThisSubtask(),
            task.getNumberOfParallelSubtasks(),
            horizon,
            backlog.highestRestored(),
            driver.statistics().recentTransactionNanos()),
        horizon < Long.MAX_VALUE);
  }
}
