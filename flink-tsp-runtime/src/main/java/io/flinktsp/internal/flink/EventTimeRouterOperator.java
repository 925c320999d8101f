package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.route.Routing;
import io.flinktsp.internal.time.Pacer;
import io.flinktsp.internal.time.Report;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A router that orders events by their own timestamps, at the pace of its {@link Pacer}. */
sealed class EventTimeRouterOperator<IN> extends RouterOperator<IN> permits LogRouterOperator {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(EventTimeRouterOperator.class);

  /** See {@link Upstream#merges}. */
  private final int merges;

  private transient @Nullable Pacer pacer;
  private long lastReceived = Long.MIN_VALUE;
  private long ticksWithoutWatermark;

  EventTimeRouterOperator(Definition definition, Routing routing, int merges) {
    super(definition, routing);
    this.merges = merges;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    pacer = new Pacer(definition.settings().time().quietWaitMillis(), context.isRestored());
    if (context.isRestored()) {
      Monitor.insist(
          definition,
          () ->
              BoardAggregate.forgetShards(
                  getRuntimeContext().getGlobalAggregateManager(), definition.name()));
    }
  }

  @Override
  public void open() throws Exception {
    super.open();
    monitor().post(report(), pacer().isWaiting());
    for (int input : routing.inputs()) {
      String function = definition.functions().get(input).name();
      MetricGroup metrics = getMetricGroup().addGroup("tsp").addGroup("input", function);
      metrics.gauge("watermarkMissing", () -> pacer().lacksWatermarks() ? 1 : 0);
      metrics.gauge("horizon", () -> pacer().horizon());
    }
  }

  @Override
  public void processElement(StreamRecord<IN> record) throws Exception {
    long timestamp = record.getTimestamp();
    // Both a record with no timestamp and a source that assigns none give this value.
    if (timestamp == Long.MIN_VALUE) {
      throw new IllegalStateException(
          ("An event for function '%s' has no timestamp, so it has no place in the order. Give its"
                  + " stream a WatermarkStrategy with a timestamp assigner, or set %s to ARRIVAL.")
              .formatted(routing.names(definition), TspOptions.ORDER.key()));
    }
    route(record.getValue(), timestamp);
  }

  final void route(Object event, long timestamp) throws Exception {
    pacer().onEvent(router().accept(event, timestamp));
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    if (watermark.getTimestamp() == Long.MAX_VALUE) {
      onFinalWatermark();
    } else {
      lastReceived = watermark.getTimestamp();
      pacer().onWatermark(lastReceived);
    }
    keepPace();
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) {
    pacer().onIdleness(status.isIdle());
  }

  @Override
  public void endInput() throws Exception {
    pacer().onWatermark(Long.MAX_VALUE);
    monitor().postNow(report());
    super.endInput();
  }

  @Override
  long tickMillis() {
    return pacer().tickMillis();
  }

  @Override
  void tick() throws Exception {
    pacer().tick(!isBackPressured(), monitor().view());
    keepPace();
    monitor().post(report(), pacer().isWaiting());
    if (!pacer().lacksWatermarks()) {
      ticksWithoutWatermark = 0;
    } else if (++ticksWithoutWatermark * tickMillis() >= definition.settings().warnAfterMillis()) {
      ticksWithoutWatermark = 0;
      warnOfMissingWatermarks();
    }
  }

  /**
   * Behind a shuffle or a union, this watermark may only mean that some senders have ended and the
   * others are idle. Unless we can rule that out, only {@link #endInput} ends time.
   */
  private void onFinalWatermark() throws ReflectiveOperationException {
    InputValve valve = InputValve.of(getContainingTask());
    if (valve != null && valve.liveWatermark().isPresent()) {
      valve.reopenAt(lastReceived);
      long live = valve.liveWatermark().getAsLong();
      // If the ended senders alone were moving time, nothing else will release their last events.
      pacer().onFalseEnd(/* releaseEvents= */ live == Long.MIN_VALUE || live < lastReceived);
    } else if (merges > (valve != null && valve.channels() > 1 ? 1 : 0)) {
      pacer().onFalseEnd(/* releaseEvents= */ true);
    } else {
      pacer().onWatermark(Long.MAX_VALUE);
    }
  }

  private void warnOfMissingWatermarks() {
    LOG.warn(
        pacer().hasWokenFromFalseEnd()
            ? "Input '{}' of '{}' has had events but no watermark in subtask {} since Flink ended"
                + " its time, which it does once some senders have ended and the rest are idle."
                + " Its events wait. Restart the job, and attach each source as an input of its"
                + " own, before any shuffle, or set {}."
            : "Input '{}' of '{}' has had no watermark in subtask {}, so no transaction of any input"
                + " can run. Give it a WatermarkStrategy that emits watermarks, with idleness if it"
                + " may be empty, or set {}.",
        routing.names(definition),
        definition.name(),
        task().getIndexOfThisSubtask(),
        TspOptions.QUIET_WAIT.key());
  }

  private void keepPace() throws Exception {
    router().advance(pacer().watermark());
    send(pacer().toSend());
  }

  private Report report() {
    return pacer()
        .report(
            routing.first(), task().getIndexOfThisSubtask(), task().getNumberOfParallelSubtasks());
  }

  private Pacer pacer() {
    return requireNonNull(pacer);
  }
}
