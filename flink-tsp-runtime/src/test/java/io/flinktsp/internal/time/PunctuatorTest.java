package io.flinktsp.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class PunctuatorTest {
  private long clockMicros = 1_000_000;
  private long watermark = Long.MIN_VALUE;
  private final Punctuator punctuator = new Punctuator(20, () -> clockMicros / 1000);

  @Test
  void stampsNeverFallAndNoneIsLateWhateverTheClockDoes() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    long stamp = Long.MIN_VALUE;
    for (int step = 0; step < 10_000; step++) {
      clockMicros += 1000L * random.nextInt(-3, 5);
      if (random.nextBoolean()) {
        long next = punctuator.stamp();
        assertThat(next).isGreaterThanOrEqualTo(stamp).isGreaterThan(watermark);
        stamp = next;
      } else {
        long last = watermark;
        punctuator.punctuate(sent -> watermark = sent);
        assertThat(watermark).isGreaterThanOrEqualTo(Math.max(stamp, last));
      }
    }
  }

  @Test
  void withNoEventsTheWatermarkKeepsJustBehindTheClock() throws Exception {
    for (int tick = 0; tick < 100; tick++) {
      punctuator.punctuate(sent -> watermark = sent);
    }
    assertThat(watermark).isEqualTo(999);

    clockMicros += 50_000;
    punctuator.punctuate(sent -> watermark = sent);
    assertThat(watermark).isEqualTo(1049);
  }

  @Test
  void batchesGrowAndShrinkUntilTheyTakeAboutTheTarget() throws Exception {
    assertThat(settledBatch(1)).isBetween(9_000L, 22_000L);
    assertThat(settledBatch(100)).isBetween(90L, 220L);
    assertThat(settledBatch(1_000_000)).isEqualTo(1);
    assertThat(settledBatch(10)).isBetween(900L, 2_200L);
  }

  private long settledBatch(long microsPerEvent) throws Exception {
    long size = 0;
    for (int batch = 0; batch < 20; batch++) {
      for (size = 0; !punctuator.isDue(); size++) {
        punctuator.stamp();
      }
      long micros = size * microsPerEvent;
      punctuator.punctuate(sent -> clockMicros += micros);
    }
    return size;
  }
}
