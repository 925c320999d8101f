package io.flinktsp.internal.flink.window;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.flink.SnapshotFailures;
import io.flinktsp.internal.window.Parcel;
import io.flinktsp.internal.window.Regrouping;
import io.flinktsp.internal.window.WindowSpec;
import io.flinktsp.internal.window.WindowStore;
import io.flinktsp.internal.window.hybrid.HybridMemory;
import io.flinktsp.internal.window.kpa.KpaSorter;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.sorted.state.BatchExecutionKeyedStateBackend;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Runs a {@link WindowStore} on keyed state and managed memory. */
final class StoreOperator<K, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<byte[], O> {
  private static final long serialVersionUID = 1L;
  private static final long WATCH_MILLIS = 10_000;

  private final WindowSpec<K, O> plan;
  private final SliceKeys sliceKeys;
  private final OutputTag<?>[] lateTags;
  private final Settings settings;

  // Each is set as soon as it exists, so that a failure in open() leaves nothing unclosed.
  private transient @Nullable ManagedBudget budget;
  private transient @Nullable HybridMemory memory;
  private transient @Nullable Coprocessor coprocessor;
  private transient @Nullable WindowStore<K, O> store;

  private transient @Nullable ScheduledFuture<?> exchangeWatch;

  StoreOperator(
      WindowSpec<K, O> plan, SliceKeys sliceKeys, List<OutputTag<?>> lateTags, Settings settings) {
    this.plan = plan;
    this.sliceKeys = sliceKeys;
    this.lateTags = lateTags.toArray(new OutputTag<?>[0]);
    this.settings = settings;
  }

  @Override
  public void open() throws Exception {
    super.open();
    checkDeployment();
    budget = new ManagedBudget(this, plan.name());
    memory = HybridMemory.open(settings.hbm(), budget.bytes());
    coprocessor = settings.joinPool(poolId(), getUserCodeClassloader());
    KpaSorter sorter = new KpaSorter(memory.arrays(), coprocessor, settings.workersHere());

    SerializerConfig config = getExecutionConfig().getSerializerConfig();
    MetricGroup metrics = getMetricGroup().addGroup("tsp").addGroup("window");
    KeyedShelf shelf =
        new KeyedShelf(getKeyedStateStore(), slice -> setCurrentKey(sliceKeys.of(slice)), config);
    KeyGroupRange slices = slices();
    store =
        new WindowStore<>(
            plan,
            new WindowStore.Surroundings(
                slices.getStartKeyGroup(),
                slices.getNumberOfKeyGroups(),
                memory.records(),
                memory.arrays(),
                sorter,
                shelf,
                config),
            new Emitter(metrics.counter("lateEvents")));
    if (shelf.restore(slices, new WindowFormat(plan, config), getUserCodeClassloader(), store)) {
      regroup();
    }
    metrics.gauge("usedBytes", memory.records()::usedBytes);
    metrics.gauge("budgetBytes", memory.records()::budgetBytes);
    metrics.gauge("spilledBytes", store::spilledBytes);
    MetricGroup placement = metrics.addGroup("memory");
    memory.gauges().forEach((name, value) -> placement.gauge(name, value::get));
  }

  @Override
  public void processElement(StreamRecord<byte[]> record) throws Exception {
    Parcel parcel = new Parcel(record.getValue());
    Parcel.Probe probe = parcel.probe();
    if (probe == null) {
      store().accept(parcel);
    } else if (parcel.slice() == slices().getStartKeyGroup()
        && !store().isAheadOf(probe.watermark())) {
      new WatermarkCheck(getRuntimeContext().getGlobalAggregateManager(), plan.name())
          .clear(probe, parcel.slice(), slices().getEndKeyGroup() + 1);
    }
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    store().advance(watermark.getTimestamp());
    super.processWatermark(watermark);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    store().save();
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    return SnapshotFailures.explainingSize(
        super.snapshotState(checkpointId, timestamp, options, streams),
        streams,
        plan.name(),
        getContainingTask().getEnvironment());
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    // Every store has opened, so none can be waiting for an exchange.
    if (exchangeWatch != null) {
      exchangeWatch.cancel(/* mayInterruptIfRunning= */ false);
      exchangeWatch = null;
    }
  }

  /** No helper is at work outside a sort, so the memory can go. */
  @Override
  public void close() throws Exception {
    IOUtils.closeAll(coprocessor, memory, budget, super::close);
  }

  private void regroup() throws Exception {
    RowExchange exchange =
        new RowExchange(
            getRuntimeContext().getGlobalAggregateManager(), plan.name(), slices(), plan.slices());
    new Regrouping(store(), plan.slices(), exchange).run();
    exchangeWatch =
        getProcessingTimeService()
            .scheduleWithFixedDelay(
                time -> exchange.checkNotReplaced(), WATCH_MILLIS, WATCH_MILLIS);
  }

  private void checkDeployment() {
    if (getKeyedStateBackend() instanceof BatchExecutionKeyedStateBackend) {
      throw new IllegalStateException(
          "'%s' cannot run in BATCH mode. Set %s to STREAMING, which also takes bounded inputs."
              .formatted(plan.name(), ExecutionOptions.RUNTIME_MODE.key()));
    }
    int keyGroups = getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks();
    if (keyGroups != plan.slices()) {
      throw new IllegalStateException(
          "'%s' was built for a max parallelism of %d but has %d. Set %s before you build it."
              .formatted(
                  plan.name(), plan.slices(), keyGroups, PipelineOptions.MAX_PARALLELISM.key()));
    }
  }

  private KeyGroupRange slices() {
    return ((CheckpointableKeyedStateBackend<?>) getKeyedStateBackend()).getKeyGroupRange();
  }

  /** The shards use the same, so that a job has one pool on each TaskManager. */
  private String poolId() {
    return getRuntimeContext().getJobInfo().getJobId()
        + "/"
        + getMetricGroup().getAllVariables().get("<tm_id>");
  }

  private WindowStore<K, O> store() {
    return requireNonNull(store);
  }

  private final class Emitter implements WindowStore.Output<O> {
    private final Counter lateEvents;

    Emitter(Counter lateEvents) {
      this.lateEvents = lateEvents;
    }

    @Override
    public void emit(O result, long timestamp) {
      output.collect(new StreamRecord<>(result, timestamp));
    }

    @Override
    @SuppressWarnings("unchecked") // Each tag has its side's type.
    public void emitLate(int side, Object event, long timestamp) {
      lateEvents.inc();
      output.collect((OutputTag<Object>) lateTags[side], new StreamRecord<>(event, timestamp));
    }
  }
}
