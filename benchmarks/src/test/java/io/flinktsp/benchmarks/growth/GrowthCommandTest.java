package io.flinktsp.benchmarks.growth;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GrowthCommandTest {
  private static final long MIB = 1 << 20;

  @Test
  void quadraticTimeOrMemoryFailsAndNLogNPasses() {
    assertThat(isSound(100, 8 * MIB, 1_300, 90 * MIB)).isTrue();
    assertThat(isSound(100, 8 * MIB, 9_000, 90 * MIB)).isFalse();
    assertThat(isSound(100, 8 * MIB, 1_300, 700 * MIB)).isFalse();
  }

  @Test
  void aHeapOfNextToNothingIsNoBasis() {
    assertThat(isSound(100, -MIB, 1_000, 2 * MIB)).isTrue();
    assertThat(isSound(100, 1_000, 1_000, 2 * MIB)).isTrue();
  }

  private static boolean isSound(long nanos, long bytes, long largeNanos, long largeBytes) {
    return GrowthCommand.isSound(
        new GrowthRunner.Figures(
            new GrowthRunner.Cost(nanos, bytes), new GrowthRunner.Cost(largeNanos, largeBytes)));
  }
}
