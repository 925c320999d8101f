package io.flinktsp.examples.ledger;

import io.flinktsp.examples.ledger.input.Entry;
import io.flinktsp.examples.ledger.input.Input;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;

/** Releases rows as soon as no earlier one is still to come, so that few wait in memory. */
final class InputWatermarks implements WatermarkGenerator<Entry> {
  /** At full speed, Flink's timer alone would let hundreds of thousands of rows pile up. */
  private static final int ROWS_PER_WATERMARK = 4096;

  private final Input input;
  private long position = -1;

  private InputWatermarks(Input input) {
    this.input = input;
  }

  static WatermarkStrategy<Entry> of(Input input) {
    return WatermarkStrategy.<Entry>forGenerator(context -> new InputWatermarks(input))
        .withTimestampAssigner((entry, previous) -> entry.timestamp());
  }

  @Override
  public void onEvent(Entry entry, long timestamp, WatermarkOutput output) {
    position = entry.position();
    if (position % ROWS_PER_WATERMARK == 0) {
      onPeriodicEmit(output);
    }
  }

  @Override
  public void onPeriodicEmit(WatermarkOutput output) {
    output.emitWatermark(new Watermark(input.watermarkAfter(position)));
  }
}
