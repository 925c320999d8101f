package io.flinktsp.benchmarks.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.benchmarks.trial.Case;
import io.flinktsp.benchmarks.trial.Contender;
import io.flinktsp.benchmarks.trial.Latencies;
import io.flinktsp.benchmarks.trial.Measurement;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void theTableGivesMediansSpreadsAndRatiosWithinACaseAndOneMismatchCounts() {
    StringWriter table = new StringWriter();
    LedgerCommand.print(
        List.of(
            new Series(
                Case.CHEAP,
                Contender.TSP,
                1,
                List.of(run(9_000, true), run(4_500, true), run(6_000, true))),
            new Series(
                Case.CHEAP, Contender.REDIS_LOCKS, 8, List.of(run(100, true), run(200, false))),
            new Series(Case.HOT, Contender.NOOP, 1, List.of(run(7_000, false)))),
        new PrintWriter(table));

    assertThat(table.toString().lines().skip(1).map(line -> line.replaceAll(" +", " ")))
        .containsExactly(
            "cheap tsp 6,000 75% 1.00 3 yes",
            "cheap redis-locks 150 67% 40.00 3 no", "hot noop 7,000 - - 3 -");
  }

  private static Measurement run(double eventsPerSecond, boolean matchesSerial) {
    return new Measurement(eventsPerSecond, 1, matchesSerial, 3 << 20, 1, new Latencies());
  }
}
