package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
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
final class EventTimeRouterOperator<IN> extends RouterOperator<IN> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(EventTimeRouterOperator.class);

  private transient @Nullable Pacer pacer;
  private long ticksWithoutWatermark;

  EventTimeRouterOperator(Definition definition, int input) {
    super(definition, input);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    pacer = new Pacer(definition.settings().time().quietWaitMillis(), context.isRestored());
    if (context.isRestored()) {
      BoardAggregate.forgetShards(
          getRuntimeContext().getGlobalAggregateManager(), definition.name());
    }
  }

  @Override
  public void open() throws Exception {
    super.open();
    monitor().post(report(), pacer().isWaiting());
    MetricGroup metrics = getMetricGroup().addGroup("tsp").addGroup("input", function());
    metrics.gauge("watermarkMissing", () -> pacer().watermark() == Long.MIN_VALUE ? 1 : 0);
    metrics.gauge("horizon", () -> pacer().horizon());
  }

  @Override
  public void processElement(StreamRecord<IN> record) throws Exception {
    long timestamp = record.getTimestamp();
    // Both a record with no timestamp and a source that assigns none give this value.
    if (timestamp == Long.MIN_VALUE) {
      throw new IllegalStateException(
          ("An event for function '%s' has no timestamp, so it has no place in the order. Give its"
                  + " stream a WatermarkStrategy with a timestamp assigner, or set %s to ARRIVAL.")
              .formatted(function(), TspOptions.ORDER.key()));
    }
    pacer().onEvent(router().accept(record.getValue(), timestamp));
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    pacer().onWatermark(watermark.getTimestamp());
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
    if (pacer().watermark() == Long.MIN_VALUE
        && ++ticksWithoutWatermark * tickMillis() >= definition.settings().warnAfterMillis()) {
      ticksWithoutWatermark = 0;
      LOG.warn(
          "Input '{}' of '{}' has had no watermark in subtask {}, so no transaction of any input can"
              + " run. Give it a WatermarkStrategy that emits watermarks, with idleness if it may be"
              + " empty, or set {}.",
          function(),
          definition.name(),
          task().getIndexOfThisSubtask(),
          TspOptions.QUIET_WAIT.key());
    }
  }

  private void keepPace() throws Exception {
    router().advance(pacer().watermark());
    send(pacer().toSend());
  }

  private Report report() {
    return pacer()
        .report(input, task().getIndexOfThisSubtask(), task().getNumberOfParallelSubtasks());
  }

  private String function() {
    return definition.functions().get(input).name();
  }

  private Pacer pacer() {
    return requireNonNull(pacer);
  }
}
