package io.flinktsp.internal.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BatchSizerTest {
  private static final long COSTLY_NANOS = 20_000;

  private final BatchSizer sizer = new BatchSizer(2);

  @Test
  void onePauseDoesNotMakeCheapTransactionsCostly() {
    sizer.countLoop(256, 256 * 500);
    sizer.countLoop(4, 50_000_000);

    assertThat(sizer.isWorthTrying()).isFalse();
  }

  @Test
  void batchesGrowWithoutConflictsAndShrinkWithThem() {
    sampleCostlyTransactions();
    runBatches(30, 0, COSTLY_NANOS / 2);
    assertThat(sizer.size()).isEqualTo(512);

    runBatches(30, 0.2, COSTLY_NANOS * 3 / 4);
    assertThat(sizer.size()).isEqualTo(8);
    assertThat(sizer.isWorthTrying()).isTrue();
  }

  @Test
  void batchesThatLoseToTheLoopAreTriedAgainLater() {
    sampleCostlyTransactions();
    runBatches(8, 0.9, 2 * COSTLY_NANOS);

    assertThat(Stream.generate(sizer::isWorthTrying).limit(16)).startsWith(false).endsWith(true);
  }

  private void sampleCostlyTransactions() {
    for (int stretch = 0; stretch < 5; stretch++) {
      sizer.countLoop(256, 256 * COSTLY_NANOS);
    }
  }

  private void runBatches(int count, double redoneShare, long nanosEach) {
    for (int batch = 0; batch < count; batch++) {
      int size = sizer.size();
      sizer.countBatch(size, (int) Math.ceil(redoneShare * size), size * nanosEach);
    }
  }
}
