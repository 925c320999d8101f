package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.shard.Emitter;
import io.flinktsp.internal.shard.Shard;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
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
 * Runs a {@link Shard} on keyed state. Each input's records leave by a side output, as do those for
 * the merger, and the main output is the loop to the other shards.
 */
final class ShardOperator extends AbstractStreamOperator<Addressed<LoopMessage>>
    implements OneInputStreamOperator<Addressed<ShardInput>, Addressed<LoopMessage>>,
        BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final Definition definition;
  private final OutputTag<?>[] outputs;
  private final OutputTag<Addressed<MergerInput>> toMerger;

  /** Null unless the job takes the records of several functions as one stream. */
  private @Nullable CombinedOutputs combined;

  private transient @Nullable RunningShard running;

  /** Null if nothing observes the tables. */
  private transient @Nullable Edge mergerEdge;

  ShardOperator(
      Definition definition,
      List<OutputTag<?>> outputs,
      OutputTag<Addressed<MergerInput>> toMerger) {
    this.toMerger = toMerger;
    this.definition = definition;
    this.outputs = outputs.toArray(new OutputTag<?>[0]);
  }

  /** Adds a side output for the records of several functions. Call while the job is built. */
  OutputTag<?> combine(List<Integer> functions, TypeInformation<?> type) {
    if (combined == null) {
      combined = new CombinedOutputs(outputs.length);
    }
    return combined.add(functions, type);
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
    if (combined != null) {
      combined.open(new Serializers(definition, getExecutionConfig().getSerializerConfig()));
    }
    mergerEdge = Edge.of(this, toMerger);
    running = new RunningShard(this, definition, output, tails);
    running.open();
  }

  @Override
  public void processElement(StreamRecord<Addressed<ShardInput>> record) throws Exception {
    running().accept(record.getValue().message());
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    running().advance(watermark.getTimestamp());
  }

  /** Our barrier holds up what we send after it, so nobody may still be owed anything. */
  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    running().finish();
  }

  @Override
  public void endInput() throws Exception {
    running().finish();
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    if (getContainingTask().getEnvironment().getAllInputGates().length > 0
        && !Preconditions.alignsBarriers(getContainingTask().getJobConfiguration())) {
      return SnapshotFailures.unaligned(definition.name());
    }
    running().save();
    return SnapshotFailures.explainingSize(
        super.snapshotState(checkpointId, timestamp, options, streams),
        streams,
        definition.name(),
        getContainingTask().getEnvironment());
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

  @SuppressWarnings("unchecked") // Each tag has its function's output type.
  void emit(int input, Object record, long timestamp) {
    if (input <= Emitter.MERGER) {
      output.collect(
          toMerger,
          new StreamRecord<>(new Addressed<>(Emitter.MERGER - input, (MergerInput) record)));
    } else {
      if (combined != null) {
        combined.emit(input, record, timestamp, output);
      }
      output.collect((OutputTag<Object>) outputs[input], new StreamRecord<>(record, timestamp));
    }
  }

  void emitWatermark(long watermark) throws Exception {
    super.processWatermark(new Watermark(watermark));
    flushToMerger();
  }

  /** Returns how many mergers take changes. An override of their parallelism never adds any. */
  int mergers() {
    return mergerEdge == null
        ? 1
        : Math.min(mergerEdge.receivers(), definition.settings().changesParallelism());
  }

  /** Spares changes and readings a second buffer timeout, which may also be endless. */
  void flushToMerger() {
    if (mergerEdge != null) {
      mergerEdge.flush();
    }
  }

  private RunningShard running() {
    return requireNonNull(running);
  }
}
