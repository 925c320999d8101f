package io.flinktsp.kafka;

import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.TimestampAssignerSupplier;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.types.Either;

/**
 * Shows the user's strategy a partition's events and hides its dead letters, which so neither move
 * the watermark nor keep the partition from going idle.
 */
final class EventWatermarks<T> implements WatermarkStrategy<Either<DeadLetter, Tuple2<T, Long>>> {
  private static final long serialVersionUID = 1L;

  private final WatermarkStrategy<T> strategy;

  EventWatermarks(WatermarkStrategy<T> strategy) {
    this.strategy = strategy;
  }

  @Override
  public TimestampAssigner<Either<DeadLetter, Tuple2<T, Long>>> createTimestampAssigner(
      TimestampAssignerSupplier.Context context) {
    return (decoded, recordTimestamp) -> decoded.isRight() ? decoded.right().f1 : recordTimestamp;
  }

  @Override
  public WatermarkGenerator<Either<DeadLetter, Tuple2<T, Long>>> createWatermarkGenerator(
      WatermarkGeneratorSupplier.Context context) {
    WatermarkGenerator<T> generator = strategy.createWatermarkGenerator(context);
    return new WatermarkGenerator<>() {
      @Override
      public void onEvent(
          Either<DeadLetter, Tuple2<T, Long>> decoded, long timestamp, WatermarkOutput output) {
        if (decoded.isRight()) {
          generator.onEvent(decoded.right().f0, timestamp, output);
        }
      }

      @Override
      public void onPeriodicEmit(WatermarkOutput output) {
        generator.onPeriodicEmit(output);
      }
    };
  }

  @Override
  public WatermarkAlignmentParams getAlignmentParameters() {
    return strategy.getAlignmentParameters();
  }
}
