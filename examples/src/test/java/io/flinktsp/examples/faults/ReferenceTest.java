package io.flinktsp.examples.faults;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.TestDriver;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReferenceTest {
  /** The sizes end inside a period and at its end, and with different timers pending. */
  @ParameterizedTest
  @ValueSource(longs = {8, 408, 1_000, 12_000})
  void agreesWithTheEngine(long numbers) {
    List<String> expected = new ArrayList<>(Reference.linesOf(numbers));
    // The window is an operator of its own, which the driver does not run.
    expected.removeIf(line -> line.startsWith("window "));

    Lines.requireSame(expected, linesOfTheDriver(numbers), "the driver's output");
  }

  @Test
  void aLostLineAndARepeatedOneAreBothNoticed() {
    assertThatThrownBy(() -> Lines.requireSame(List.of("a", "b"), List.of("a", "a"), "the output"))
        .hasMessageContaining("1 lines are too many and 1 are too few");
  }

  private static List<String> linesOfTheDriver(long numbers) {
    List<String> lines = new ArrayList<>();
    try (TestDriver driver =
        TestDriver.builder()
            .tables(Mix.TABLES)
            .functions(Mix.INPUTS.toArray(new TransactionFunction<?, ?>[0]))
            .changes(Mix.ACCOUNTS)
            .reads(Mix.TOTAL)
            .set(TspOptions.WORKERS, 1)
            .build()) {
      for (long n = 0; n < numbers; n++) {
        for (int input = 0; input < Mix.INPUTS.size(); input++) {
          if (Mix.goesTo(input, n)) {
            driver.send(Mix.INPUTS.get(input), n, Mix.timestampOf(n));
          }
        }
      }
      driver.finish();
      Mix.FUNCTIONS.forEach(function -> lines.addAll(driver.outcomes(function)));
      driver.changes(Mix.ACCOUNTS).forEach(change -> lines.add(Mix.line(change)));
      driver.readings(Mix.TOTAL).forEach(reading -> lines.add(Mix.line(reading)));
    }
    return lines;
  }
}
