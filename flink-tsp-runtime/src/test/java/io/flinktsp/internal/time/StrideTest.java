package io.flinktsp.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrideTest {
  @ParameterizedTest
  @CsvSource({
    "100000, 500000000, 200000",
    "100000, 0, 1000000",
    "2000, 60000000000, 1000",
    "999, 60000000000, 50000"
  })
  void isASecondsWorkWithinBoundsAndIgnoresSmallSamples(long released, long nanos, long expected) {
    Stride stride = new Stride();
    stride.record(released, nanos);

    assertThat(stride.transactions()).isEqualTo(expected);
  }
}
