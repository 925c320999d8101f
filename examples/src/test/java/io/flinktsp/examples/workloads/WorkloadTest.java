package io.flinktsp.examples.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TestDriver;
import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.TspOptions.Schedule;
import io.flinktsp.examples.workloads.Workload.Style;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class WorkloadTest {
  private static final int EVENTS = 5_000;

  static Stream<Arguments> workloadsAndStyles() {
    return Arrays.stream(Workloads.values())
        .flatMap(kind -> Arrays.stream(Style.values()).map(style -> Arguments.of(kind, style)));
  }

  @ParameterizedTest
  @MethodSource("workloadsAndStyles")
  void matchesTheSerialReplayWithTheDefaults(Workloads kind, Style style) throws Exception {
    Workload<?> workload = kind.create(kind.defaults().build());

    assertThat(drive(workload, style, Schedule.ADAPTIVE)).isEqualTo(workload.replay(EVENTS));
  }

  @ParameterizedTest
  @MethodSource("workloadsAndStyles")
  void matchesTheSerialReplayInParallelWithFewKeysAndManyAborts(Workloads kind, Style style)
      throws Exception {
    Workload<?> workload =
        kind.create(
            kind.defaults()
                .keys(7)
                .skew(0.99)
                .abortRatio(0.3)
                .reads(kind == Workloads.GREP_AND_SUM ? 3 : 1)
                .cost(new Cost(10))
                .partitions(3)
                .punctuationInterval(97)
                .build());

    assertThat(drive(workload, style, Schedule.GRAPH)).isEqualTo(workload.replay(EVENTS));
  }

  private static <E extends Workload.Event> Digest drive(
      Workload<E> workload, Style style, Schedule schedule) throws Exception {
    var function = workload.function(style);
    try (TestDriver driver =
        TestDriver.builder()
            .tables(workload.tables().toArray(new Table<?, ?>[0]))
            .functions(function)
            .set(TspOptions.WORKERS, 2)
            .set(TspOptions.SCHEDULE, schedule)
            .build()) {
      for (long index = 0; index < EVENTS; index++) {
        driver.send(function, workload.event(index), index);
        if (workload.knobs().isPunctuated(index)) {
          driver.watermark(index);
        }
      }
      driver.finish();
      Digest digest = new Digest();
      driver.outcomes(function).forEach(digest::add);
      return digest;
    }
  }
}
