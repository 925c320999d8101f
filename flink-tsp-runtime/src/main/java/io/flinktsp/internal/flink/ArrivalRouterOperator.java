package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.time.Punctuator;
import io.flinktsp.internal.time.Report;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/** A router that orders events as they come, and ignores its input's timestamps and watermarks. */
final class ArrivalRouterOperator<IN> extends RouterOperator<IN> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Punctuator punctuator;

  ArrivalRouterOperator(Definition definition, int input) {
    super(definition, input);
  }

  @Override
  public void open() throws Exception {
    punctuator =
        new Punctuator(
            definition.settings().time().latencyTargetMillis(), System::currentTimeMillis);
    super.open();
    // It never holds another router back, and reports only to hear from the shards.
    monitor()
        .post(
            new Report.OfRouter(
                input,
                task().getIndexOfThisSubtask(),
                task().getNumberOfParallelSubtasks(),
                true,
                Long.MAX_VALUE),
            false);
  }

  @Override
  public void processElement(StreamRecord<IN> record) throws Exception {
    router().accept(record.getValue(), punctuator().stamp());
    if (punctuator().isDue()) {
      tick();
    }
  }

  @Override
  public void processWatermark(Watermark watermark) {}

  @Override
  public void processWatermarkStatus(WatermarkStatus status) {}

  @Override
  long tickMillis() {
    return punctuator().tickMillis();
  }

  @Override
  void tick() throws Exception {
    punctuator().punctuate(this::send);
  }

  private Punctuator punctuator() {
    return requireNonNull(punctuator);
  }
}
