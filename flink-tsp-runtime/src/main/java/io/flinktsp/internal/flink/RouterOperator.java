package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.order.Weigher;
import io.flinktsp.internal.route.Anchoring;
import io.flinktsp.internal.route.ContentionPolicy;
import io.flinktsp.internal.route.Dispatcher;
import io.flinktsp.internal.route.HomePolicy;
import io.flinktsp.internal.route.Router;
import io.flinktsp.internal.route.Routing;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.io.AvailabilityProvider;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Router} beside one subtask of an input. A subclass provides its time. */
abstract sealed class RouterOperator<IN> extends AbstractStreamOperator<Addressed<ShardInput>>
    implements OneInputStreamOperator<IN, Addressed<ShardInput>>, BoundedOneInput
    permits EventTimeRouterOperator, ArrivalRouterOperator {
  private static final long serialVersionUID = 1L;

  final Definition definition;
  final Routing routing;

  private transient @Nullable Router router;
  private transient @Nullable Monitor monitor;

  /** Null if the shard is chained to this router. */
  private transient @Nullable Edge edge;

  private long sent = Long.MIN_VALUE;

  RouterOperator(Definition definition, Routing routing) {
    this.definition = definition;
    this.routing = routing;
  }

  /** Returns how long after each {@link #tick} the next is due. */
  abstract long tickMillis();

  abstract void tick() throws Exception;

  @Override
  public void open() throws Exception {
    super.open();
    edge = Edge.of(this);
    Serializers serializers =
        new Serializers(definition, getExecutionConfig().getSerializerConfig());
    router =
        new Router(
            definition,
            serializers,
            routing,
            task().getIndexOfThisSubtask(),
            () -> TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()),
            dispatcher(serializers));
    router.open();
    monitor =
        new Monitor(
            definition,
            getRuntimeContext().getGlobalAggregateManager(),
            List.of(router.activity()),
            tickMillis());
    monitor.start();
    scheduleTick();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    router().flush();
  }

  /** An input that ends while it is idle sends no final watermark of its own. */
  @Override
  public void endInput() throws Exception {
    send(Long.MAX_VALUE);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(monitor, router, super::close);
  }

  /** Sends a watermark, after all events so far, unless one as high has been sent. */
  final void send(long watermark) throws Exception {
    if (watermark > sent) {
      sent = watermark;
      router().advance(watermark);
      super.processWatermark(new Watermark(watermark));
      // A shard that has this watermark waits for the others, so none may get it a timeout later.
      if (edge != null) {
        edge.flush();
      }
    }
  }

  final boolean isBackPressured() {
    return !Arrays.stream(getContainingTask().getEnvironment().getAllWriters())
        .allMatch(AvailabilityProvider::isAvailable);
  }

  final TaskInfo task() {
    return getRuntimeContext().getTaskInfo();
  }

  final Router router() {
    return requireNonNull(router);
  }

  final Monitor monitor() {
    return requireNonNull(monitor);
  }

  /** Each tick sets the next: a periodic timer would queue up ticks while the task is blocked. */
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  private void scheduleTick() {
    getProcessingTimeService()
        .registerTimer(
            getProcessingTimeService().getCurrentProcessingTime() + tickMillis() - 1,
            time -> {
              tick();
              // Refusals, too, must not wait for a buffer timeout that may never come.
              if (edge != null) {
                edge.flush();
              }
              scheduleTick();
            });
  }

  private Consumer<ShardInput> dispatcher(Serializers serializers) {
    Post<ShardInput> stream =
        (shard, record) -> output.collect(new StreamRecord<>(new Addressed<>(shard, record)));
    if (edge == null) {
      return record -> stream.send(0, record);
    }
    Post<ShardInput> post =
        Handoff.before(
            stream, this, definition, edge.receivers(), new Weigher(serializers.eventHeapSizes()));
    if (edge.receivers() == 1) {
      return record -> post.send(0, record);
    }
    // The functions use the same rows, so one policy has to see the contention among all of them.
    HomePolicy shared =
        new ContentionPolicy(edge.receivers(), () -> monitor().view().transactionNanos());
    Flows flows = new Flows(definition);
    Placement placement =
        new Placement(new FlinkKeyGroups(edge.receiverKeyGroups()), edge.receivers());
    HomePolicy[] policies = new HomePolicy[definition.functions().size()];
    for (int input : routing.inputs()) {
      policies[input] = Anchoring.around(shared, flows, placement, input);
    }
    return new Dispatcher(
        placement,
        flows,
        (bundle, owners) -> policies[bundle.input()].homesOf(bundle, owners),
        post);
  }
}
