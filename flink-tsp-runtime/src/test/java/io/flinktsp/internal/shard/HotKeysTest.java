package io.flinktsp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class HotKeysTest {
  private final HotKeys hotKeys = new HotKeys();
  private long transactions;

  @Test
  void beforeAnyTransactionThereIsNothingToShow() {
    assertThat(describe(5)).isEmpty();
  }

  @Test
  void showsTheHottestFirstWithTheirSharesEvenIfWavesAreTiny() {
    run(17_000, 1, n -> n % 10 < 6 ? 7 : n % 10 < 9 ? 8 : 9);

    assertThat(describe(2)).isEqualTo("7 60.0%, 8 30.0%");
  }

  @Test
  void aHotKeyStandsOutAmongMoreKeysThanAreTracked() {
    run(500, 1000, n -> n % 10 == 0 ? -1 : n);

    assertThat(describe(1)).matches("-1 (9\\.9|10\\.0)%");
    assertThat(describe(Integer.MAX_VALUE).split(",", -1).length).isLessThanOrEqualTo(4096);
  }

  @Test
  void aKeyThatHasCooledGivesWay() {
    run(2500, 1000, n -> 1);
    run(1500, 1000, n -> 2);

    assertThat(describe(1)).startsWith("2 ");
  }

  private void run(int waves, int size, LongUnaryOperator keyOfTransaction) {
    Wave wave = new Wave(size);
    for (int done = 0; done < waves; done++) {
      Bundle bundle = new Bundle(0, size, size);
      wave.reset(size);
      for (int index = 0; index < size; index++) {
        bundle.keys().add(0, keyOfTransaction.applyAsLong(transactions++), null, true);
        bundle.add(0, 0, "event");
        wave.add(bundle, index);
      }
      hotKeys.sample(wave);
    }
  }

  private String describe(int limit) {
    return hotKeys.describe(limit, (table, key) -> String.valueOf(key.code()));
  }
}
