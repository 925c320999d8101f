package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.Post;
import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.router.ContentionPolicy;
import io.flinktsp.internal.router.Dispatcher;
import io.flinktsp.internal.router.Router;
import io.flinktsp.internal.row.Placement;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Router} beside one subtask of an input. */
final class RouterOperator<IN> extends AbstractStreamOperator<Addressed<ShardInput>>
    implements OneInputStreamOperator<IN, Addressed<ShardInput>>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final Definition definition;
  private final int input;
  private transient @Nullable Router router;

  /** Null if the shard is chained to this router. */
  private transient @Nullable Edge edge;

  private transient boolean hasSeveralShards;

  RouterOperator(Definition definition, int input) {
    this.definition = definition;
    this.input = input;
  }

  @Override
  public void open() throws Exception {
    super.open();
    edge = Edge.of(this);
    router =
        new Router(
            definition,
            new Serializers(definition, getExecutionConfig().getSerializerConfig()),
            input,
            getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(),
            getExecutionConfig().isObjectReuseEnabled(),
            () -> TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()),
            dispatcher());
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
    // A shard that has this watermark waits for the others, so none may get it a timeout later.
    if (edge != null) {
      edge.flush();
    }
  }

  /** Flink orders idleness among channels by chance, so shards would reach different frontiers. */
  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    router().flush();
    if (!hasSeveralShards) {
      super.processWatermarkStatus(status);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    router().flush();
  }

  /** An input that ends while it is idle sends no final watermark of its own. */
  @Override
  public void endInput() throws Exception {
    processWatermark(Watermark.MAX_WATERMARK);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(router, super::close);
  }

  private Consumer<ShardInput> dispatcher() {
    Post<ShardInput> post =
        (shard, record) -> output.collect(new StreamRecord<>(new Addressed<>(shard, record)));
    if (edge == null || edge.receivers() == 1) {
      return record -> post.send(0, record);
    }
    hasSeveralShards = true;
    int routers = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    return new Dispatcher(
        new Placement(new FlinkKeyGroups(edge.receiverKeyGroups()), edge.receivers()),
        new ContentionPolicy(edge.receivers(), routers),
        post);
  }

  private Router router() {
    return requireNonNull(router);
  }
}
