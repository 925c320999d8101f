package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.engine.Schedule;
import io.flinktsp.internal.shard.Engine;
import io.flinktsp.internal.shard.Shard;
import io.flinktsp.internal.shard.ShardStore;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.configuration.CheckpointingOptions;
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

/** Runs a {@link Shard} on keyed state. Each input's records leave by a side output. */
final class ShardOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<ShardInput, Void>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final Definition definition;
  private final OutputTag<?>[] outputs;
  private transient @Nullable Shard shard;

  ShardOperator(Definition definition, List<OutputTag<?>> outputs) {
    this.definition = definition;
    this.outputs = outputs.toArray(new OutputTag<?>[0]);
  }

  @Override
  public void open() throws Exception {
    super.open();
    checkSetUp();
    SerializerConfig config = getExecutionConfig().getSerializerConfig();
    Serializers serializers = new Serializers(definition, config);
    FlinkKeyGroups keyGroups =
        new FlinkKeyGroups(getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks());
    ShardStore store =
        new KeyedStore(new KeyedScope(getKeyedStateBackend(), keyGroups), definition, serializers);
    Engine engine =
        new Engine(definition, config, getUserCodeClassloader(), poolId(), store, Schedule::of);
    shard = new Shard(definition, serializers, engine, store, this::emit);
    shard.open();
  }

  @Override
  public void processElement(StreamRecord<ShardInput> record) throws Exception {
    shard().accept(record.getValue());
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    shard().advance(watermark.getTimestamp());
    super.processWatermark(watermark);
  }

  /** An input that ends while it is idle sends no final watermark. */
  @Override
  public void endInput() throws Exception {
    shard().advance(Long.MAX_VALUE);
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    if (getContainingTask().getEnvironment().getAllInputGates().length > 0
        && !Preconditions.alignsBarriers(getContainingTask().getJobConfiguration())) {
      return declined();
    }
    shard().save();
    return super.snapshotState(checkpointId, timestamp, options, streams);
  }

  /** A bundle has many keys. The store selects each as it needs it. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(shard, super::close);
  }

  private void checkSetUp() {
    Preconditions.check(definition, getContainingTask().getJobConfiguration());
    if (getKeyedStateBackend() instanceof BatchExecutionKeyedStateBackend) {
      throw Preconditions.batchMode(definition);
    }
    int parallelism = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    if (parallelism != 1) {
      throw new IllegalStateException(
          ("'%s' has one shard but was deployed with parallelism %d, which would split its tables."
                  + " Exempt it from parallelism overrides and autoscaling.")
              .formatted(definition.name(), parallelism));
    }
  }

  /** Fails the snapshot in its asynchronous part. Throwing would fail a job with no checkpoint. */
  private OperatorSnapshotFutures declined() {
    FutureTask<SnapshotResult<KeyedStateHandle>> refusal =
        new FutureTask<>(
            () -> {
              throw new IllegalStateException(
                  ("A savepoint of '%s' needs exactly-once checkpointing, without which Flink does"
                          + " not align its barriers. Set %s.")
                      .formatted(
                          definition.name(), CheckpointingOptions.CHECKPOINTING_INTERVAL.key()));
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

  private Shard shard() {
    return requireNonNull(shard);
  }
}
