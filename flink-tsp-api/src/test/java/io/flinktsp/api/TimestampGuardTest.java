package io.flinktsp.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class TimestampGuardTest {
  private static final long HOUR_MILLIS = 3_600_000;
  private static final WatermarkStrategy<Long> PLAIN =
      WatermarkStrategy.<Long>forMonotonousTimestamps()
          .withTimestampAssigner((event, previous) -> event);

  private final WatermarkStrategy<Long> guarded = TimestampGuard.around(PLAIN, Duration.ofHours(2));
  private final long now = System.currentTimeMillis();

  @Test
  void setsAsideOnlyWhatIsFurtherAheadThanTheLead() throws Exception {
    WatermarkStrategy<Long> shipped = InstantiationUtil.clone(guarded);
    for (long sound : new long[] {Long.MIN_VALUE, -1, 0, now, now + 2 * HOUR_MILLIS}) {
      assertThat(stamp(shipped, sound)).isEqualTo(sound);
    }
    for (long wild : new long[] {now + 3 * HOUR_MILLIS, 1000 * now, Long.MAX_VALUE}) {
      assertThat(stamp(shipped, wild)).isEqualTo(TimestampGuard.SET_ASIDE);
    }
  }

  @Test
  void theGeneratorNeverSeesAnEventThatWasSetAside() {
    List<Long> watermarks = new ArrayList<>();
    WatermarkStrategy<Long> byEvent =
        TimestampGuard.around(
            WatermarkStrategy.<Long>forGenerator(context -> new FromTheEventItself())
                .withTimestampAssigner((event, previous) -> event),
            Duration.ZERO);
    WatermarkGenerator<Long> generator = byEvent.createWatermarkGenerator(null);
    WatermarkOutput output = new Recorder(watermarks);
    for (long event : new long[] {10, 20, 1000 * now}) {
      generator.onEvent(event, stamp(byEvent, event), output);
    }
    generator.onPeriodicEmit(output);

    assertThat(watermarks).containsExactly(20L);
  }

  @Test
  void keepsTheAlignment() {
    var aligned = PLAIN.withWatermarkAlignment("group", Duration.ofSeconds(1));

    assertThat(TimestampGuard.around(aligned, Duration.ZERO).getAlignmentParameters())
        .usingRecursiveComparison()
        .isEqualTo(aligned.getAlignmentParameters());
  }

  @Test
  void aLeadMayBeEndlessButNotNegative() {
    var endless = TimestampGuard.around(PLAIN, ChronoUnit.FOREVER.getDuration());
    assertThat(stamp(endless, Long.MAX_VALUE)).isEqualTo(Long.MAX_VALUE);
    assertThatThrownBy(() -> TimestampGuard.around(PLAIN, Duration.ofMillis(-1)))
        .hasMessageContaining("must not be negative");
  }

  private static long stamp(WatermarkStrategy<Long> strategy, long event) {
    return strategy.createTimestampAssigner(null).extractTimestamp(event, Long.MIN_VALUE);
  }

  private static final class FromTheEventItself implements WatermarkGenerator<Long> {
    private long last;

    @Override
    public void onEvent(Long event, long timestamp, WatermarkOutput output) {
      last = event;
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      output.emitWatermark(new Watermark(last));
    }
  }

  private record Recorder(List<Long> watermarks) implements WatermarkOutput {
    @Override
    public void emitWatermark(Watermark watermark) {
      watermarks.add(watermark.getTimestamp());
    }

    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}
  }
}
