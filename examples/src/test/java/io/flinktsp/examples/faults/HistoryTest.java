package io.flinktsp.examples.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A checker that passed everything would make the campaign worthless. */
class HistoryTest {
  @Test
  void aRunWithoutFaultsHasAnOrderAndEveryKindOfOutcome() {
    List<String> lines = Reference.linesOf(4_000);

    assertThat(History.check(lines)).isGreaterThan(2_000);
    assertThat(String.join("\n", lines))
        .contains(
            "COMMITTED",
            "REJECTED",
            "FAILED",
            "DUPLICATE",
            "count ",
            "COMMITTED 100 letters",
            "change ",
            "total ",
            "window ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 COMMITTED 7+     | 1 COMMITTED 7+1    | committed twice",
        "1 COMMITTED 7+     | 2 COMMITTED 7+     | overwrote an append",
        "1 REJECTED null    | 2 COMMITTED 7:1    | saw other values",
        "1 COMMITTED 7+ 8+  | 2 COMMITTED 7:1 8: | cycle",
        "1 COMMITTED 7+ 8:  | 2 COMMITTED 7: 8+  | cycle",
        "1 COMMITTED 7+ 8+2 | 2 COMMITTED 7+1 8+ | cycle"
      })
  void catchesEachAnomaly(String first, String second, String complaint) {
    assertThatThrownBy(() -> History.check(List.of("list " + first, "list " + second)))
        .hasMessageContaining(complaint);
  }
}
