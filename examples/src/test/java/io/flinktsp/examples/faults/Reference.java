package io.flinktsp.examples.faults;

import io.flinktsp.TestDriver;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What {@link MixJob} writes if it runs on one thread, with no cluster and no fault. */
final class Reference {
  private Reference() {}

  static List<String> linesOf(long numbers) {
    List<String> lines = new ArrayList<>();
    Map<List<Long>, Long> sums = new HashMap<>();
    try (TestDriver driver =
        TestDriver.builder()
            .tables(Mix.TABLES)
            .functions(Mix.INPUTS.toArray(new TransactionFunction<?, ?>[0]))
            .changes(Mix.ACCOUNTS)
            .reads(Mix.TOTAL)
            .set(TspOptions.WORKERS, 1)
            .build()) {
      for (long n = 0; n < numbers; n++) {
        long timestamp = Mix.timestampOf(n);
        for (int input = 0; input < Mix.INPUTS.size(); input++) {
          if (Mix.goesTo(input, n)) {
            driver.send(Mix.INPUTS.get(input), n, timestamp);
          }
        }
        sums.merge(
            List.of(timestamp - timestamp % MixJob.WINDOW_MILLIS, n % MixJob.WINDOW_KEYS),
            n,
            Long::sum);
      }
      driver.finish();
      Mix.FUNCTIONS.forEach(function -> lines.addAll(driver.outcomes(function)));
      driver.changes(Mix.ACCOUNTS).forEach(change -> lines.add(Mix.line(change)));
      driver.readings(Mix.TOTAL).forEach(reading -> lines.add(Mix.line(reading)));
    }
    sums.forEach((key, sum) -> lines.add(MixJob.windowLine(key.get(0), key.get(1), sum)));
    return lines;
  }
}
