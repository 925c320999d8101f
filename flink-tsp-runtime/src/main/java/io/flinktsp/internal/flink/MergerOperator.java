package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.MergerInputSerializer;
import io.flinktsp.internal.merge.Merger;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.store.SpillFile;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Runs the {@link Merger} behind all shards. Each of its streams leaves by a side output. */
final class MergerOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Addressed<MergerInput>, Void>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final Definition definition;
  private final OutputTag<?>[] streams;
  private transient @Nullable Merger merger;
  private transient @Nullable SpillFile spill;
  private transient @Nullable Monitor monitor;

  MergerOperator(Definition definition, List<OutputTag<?>> streams) {
    this.definition = definition;
    this.streams = streams.toArray(new OutputTag<?>[0]);
  }

  @Override
  public void open() throws Exception {
    super.open();
    SerializerConfig config = getExecutionConfig().getSerializerConfig();
    spill = TaskMemory.spillFile(this, definition.settings());
    merger =
        new Merger(
            definition,
            new Serializers(definition, config),
            spill,
            MergerInputSerializer.of(definition, config),
            this::emit);
    if (!definition.observers().reads().isEmpty()) {
      monitor =
          new Monitor(
              definition,
              getRuntimeContext().getGlobalAggregateManager(),
              List.of(merger.activity()),
              Monitor.CALM_MILLIS);
      monitor.start();
    }
  }

  @Override
  public void processElement(StreamRecord<Addressed<MergerInput>> record) throws Exception {
    merger().accept(record.getValue().message());
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    merger().advance(watermark.getTimestamp());
    super.processWatermark(watermark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
    merger().flush();
  }

  @Override
  public void endInput() throws IOException {
    merger().flush();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(monitor, spill, super::close);
  }

  @SuppressWarnings("unchecked") // Each tag has its stream's type.
  private void emit(int stream, Object record, long timestamp) {
    output.collect((OutputTag<Object>) streams[stream], new StreamRecord<>(record, timestamp));
  }

  private Merger merger() {
    return requireNonNull(merger);
  }
}
