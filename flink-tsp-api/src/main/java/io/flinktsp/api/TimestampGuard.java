package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.TimestampAssignerSupplier;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;

/**
 * Keeps events from the far future away from the watermark. Without it, one event with a wrong
 * clock makes all that follow late until real time has caught up.
 */
public final class TimestampGuard {
  /** The timestamp that an event has on its way to the operator once it is set aside. */
  @Internal public static final long SET_ASIDE = Long.MIN_VALUE + 1;

  private TimestampGuard() {}

  /**
   * Returns a strategy that sets an event aside if its timestamp is more than {@code maxLead} ahead
   * of the wall clock. The operator rejects it as {@link Outcome#TOO_FAR_AHEAD}, stamped with the
   * time at which it did so.
   *
   * @param strategy a strategy that has its timestamp assigner already
   */
  public static <T> WatermarkStrategy<T> around(WatermarkStrategy<T> strategy, Duration maxLead) {
    if (maxLead.isNegative()) {
      throw new IllegalArgumentException("maxLead is " + maxLead + " but must not be negative");
    }
    return new Guarded<>(
        requireNonNull(strategy, "strategy"), TimeUnit.MILLISECONDS.convert(maxLead));
  }

  private record Guarded<T>(WatermarkStrategy<T> inner, long maxLeadMillis)
      implements WatermarkStrategy<T> {
    @Override
    public TimestampAssigner<T> createTimestampAssigner(TimestampAssignerSupplier.Context context) {
      TimestampAssigner<T> assigner = inner.createTimestampAssigner(context);
      return (event, recordTimestamp) -> {
        long timestamp = assigner.extractTimestamp(event, recordTimestamp);
        long now = System.currentTimeMillis();
        return timestamp > now && timestamp - now > maxLeadMillis ? SET_ASIDE : timestamp;
      };
    }

    @Override
    public WatermarkGenerator<T> createWatermarkGenerator(
        WatermarkGeneratorSupplier.Context context) {
      WatermarkGenerator<T> generator = inner.createWatermarkGenerator(context);
      return new WatermarkGenerator<>() {
        @Override
        public void onEvent(T event, long timestamp, WatermarkOutput output) {
          if (timestamp != SET_ASIDE) {
            generator.onEvent(event, timestamp, output);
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
      return inner.getAlignmentParameters();
    }
  }
}
