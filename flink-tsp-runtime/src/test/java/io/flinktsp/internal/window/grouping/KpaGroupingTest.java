package io.flinktsp.internal.window.grouping;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Settings;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KpaGroupingTest {
  @ParameterizedTest
  @CsvSource({"AUTO, 10, 20, 1016", "AUTO, 20, 10, 8", "KPA, 20, 10, 1024", "HASH, 10, 20, 0"})
  void theFasterWayGetsAllButTheTrialsUnlessOneIsForced(
      TspOptions.Grouping grouping, long kpaNanos, long usualNanos, int expected) {
    Configuration options = new Configuration().set(TspOptions.GROUPING, grouping);
    KpaGrouping sorting = new KpaGrouping(Settings.of(options, options));
    int byKpa = 0;
    for (int round = 0; round < 1024; round++) {
      boolean chosen = sorting.isChosen(1000);
      long pause = round < 4 ? 1_000_000 : 0;
      sorting.count(chosen, 1000, pause + 1000 * (chosen ? kpaNanos : usualNanos));
      byKpa += chosen ? 1 : 0;
    }

    assertThat(byKpa).isEqualTo(expected);
  }
}
