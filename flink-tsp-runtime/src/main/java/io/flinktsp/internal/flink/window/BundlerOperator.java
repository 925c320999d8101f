package io.flinktsp.internal.flink.window;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.window.Bundler;
import io.flinktsp.internal.window.Input;
import io.flinktsp.internal.window.Parcel;
import io.flinktsp.internal.window.WindowSpec;
import java.util.UUID;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Bundler} beside an input subtask. It sends all before a barrier, so it has no
 * state.
 */
final class BundlerOperator<T, K> extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<T, byte[]>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LONGEST_PAUSE_MILLIS = 1_000;

  private final WindowSpec<K, ?> plan;
  private final Input<T, K> input;
  private final int side;
  private final boolean mayIdle;

  private transient @Nullable Bundler<T, K> bundler;
  private transient boolean idle;

  /**
   * Names the present attempt to get {@link WatermarkCheck}, so that older answers do not count.
   */
  private transient long token;

  BundlerOperator(WindowSpec<K, ?> plan, Input<T, K> input, int side, boolean mayIdle) {
    this.plan = plan;
    this.input = input;
    this.side = side;
    this.mayIdle = mayIdle;
  }

  @Override
  public void open() throws Exception {
    super.open();
    Bundler<T, K> opened =
        new Bundler<>(plan, input, side, getExecutionConfig().getSerializerConfig(), this::send);
    bundler = opened;
    getMetricGroup()
        .addGroup("tsp")
        .addGroup("window")
        .gauge("cleared", () -> opened.isSure() ? 1 : 0);
    seekClearance();
  }

  @Override
  public void processElement(StreamRecord<T> record) throws Exception {
    bundler().add(record.getValue(), record.getTimestamp());
  }

  /** Flink drops the watermarks of an idle stream, so they must not count as sent. */
  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    if (!idle) {
      bundler().advance(watermark.getTimestamp());
      super.processWatermark(watermark);
    }
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    if (mayIdle && idle != status.isIdle()) {
      idle = status.isIdle();
      bundler().setSure(false);
      super.processWatermarkStatus(status);
      seekClearance();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    bundler().flush();
  }

  @Override
  public void endInput() {
    bundler().flush();
    token = 0;
  }

  private void seekClearance() {
    token = UUID.randomUUID().getLeastSignificantBits();
    probeAfter(FIRST_PAUSE_MILLIS, token);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  private void probeAfter(long millis, long attempt) {
    getProcessingTimeService()
        .registerTimer(
            getProcessingTimeService().getCurrentProcessingTime() + millis,
            time -> {
              if (attempt == token && !probe()) {
                probeAfter(Math.min(LONGEST_PAUSE_MILLIS, millis + millis / 2), attempt);
              }
            });
  }

  /** Returns whether all slices have answered an earlier probe, and else sends another. */
  private boolean probe() {
    // The stores may not be waiting for our watermark, so rows should not wait for it either.
    bundler().flush();
    if (idle) {
      return false;
    }
    long sender = 2L * getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() + side;
    Parcel.Probe probe = new Parcel.Probe(sender, token, bundler().watermark());
    WatermarkCheck clearance =
        new WatermarkCheck(getRuntimeContext().getGlobalAggregateManager(), plan.name());
    if (clearance.clearedSlices(probe) == plan.slices()) {
      bundler().setSure(true);
      return true;
    }
    for (int slice = 0; slice < plan.slices(); slice++) {
      send(Parcel.ofProbe(slice, probe));
    }
    return false;
  }

  private void send(byte[] parcel) {
    output.collect(new StreamRecord<>(parcel));
  }

  private Bundler<T, K> bundler() {
    return requireNonNull(bundler);
  }
}
