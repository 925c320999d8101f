package io.flinktsp.examples.windows;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.examples.Examples;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PipelineCommandITCase {
  private final StringWriter output = new StringWriter();

  @Test
  void ysbCountsEachViewOnceInItsSecond() {
    Map<String, Long> views =
        LongStream.range(0, 2500)
            .filter(i -> Ysb.AdEvent.number(i).eventType() == Ysb.VIEW)
            .mapToObj(i -> "second " + i / 1000 + ": campaign " + Ysb.AdEvent.number(i).campaign())
            .collect(Collectors.groupingBy(line -> line, Collectors.counting()));

    assertThat(run("ysb", "--events=2500", "--events-per-window=1000")).isZero();
    assertThat(output.toString().lines())
        .containsExactlyInAnyOrderElementsOf(
            views.keySet().stream().map(key -> key + " had " + views.get(key) + " views").toList());
  }

  @Test
  void ofTwoPlugsInASecondTheHigherOnesHouseWins() {
    List<String> expected = new ArrayList<>();
    for (int second = 0; second < 3; second++) {
      PowerGrid.Sample first = PowerGrid.Sample.number(2L * second);
      PowerGrid.Sample other = PowerGrid.Sample.number(2L * second + 1);
      int house = (first.milliwatts() > other.milliwatts() ? first : other).house();
      expected.add("second " + second + ": house " + house + " had 1 plugs above the average");
    }

    assertThat(run("power-grid", "--events=6", "--events-per-window=2")).isZero();
    assertThat(output.toString().lines()).containsExactlyElementsOf(expected);
  }

  @Test
  void refusesAnEmptyWindow() {
    assertThat(run("ysb", "--events-per-window=0")).isEqualTo(2);
    assertThat(output.toString()).contains("--events-per-window must be from 1");
  }

  private int run(String... arguments) {
    PrintWriter writer = new PrintWriter(output);
    return Examples.commandLine().setOut(writer).setErr(writer).execute(arguments);
  }
}
