package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.router.Router;
import java.util.concurrent.TimeUnit;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Router} beside one subtask of an input. */
final class RouterOperator<IN> extends AbstractStreamOperator<ShardInput>
    implements OneInputStreamOperator<IN, ShardInput>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final Definition definition;
  private final int input;
  private transient @Nullable Router router;

  RouterOperator(Definition definition, int input) {
    this.definition = definition;
    this.input = input;
  }

  @Override
  public void open() throws Exception {
    super.open();
    router =
        new Router(
            definition,
            new Serializers(definition, getExecutionConfig().getSerializerConfig()),
            input,
            getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(),
            getExecutionConfig().isObjectReuseEnabled(),
            () -> TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()),
            record -> output.collect(new StreamRecord<>(record)));
    router.open();
  }

  @Override
  public void processElement(StreamRecord<IN> record) throws Exception {
    // Both a record with no timestamp and a source that assigns none give this value.
    if (record.getTimestamp() == Long.MIN_VALUE) {
      throw new IllegalStateException(
          ("An event for function '%s' has no timestamp, so it has no place in the order. Give its"
                  + " stream a WatermarkStrategy with a timestamp assigner.")
              .formatted(definition.functions().get(input).name()));
    }
    router().accept(record.getValue(), record.getTimestamp());
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    router().advance(watermark.getTimestamp());
    super.processWatermark(watermark);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    router().flush();
    super.processWatermarkStatus(status);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    router().flush();
  }

  @Override
  public void endInput() {
    router().flush();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(router, super::close);
  }

  private Router router() {
    return requireNonNull(router);
  }
}
