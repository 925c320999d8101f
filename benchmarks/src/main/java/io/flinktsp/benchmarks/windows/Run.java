package io.flinktsp.benchmarks.windows;

import java.io.Serializable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * One pipeline on one engine. It warms up, and is then timed for some stretches in a row.
 *
 * @param stretch the least length of each, which ends with the next window
 */
record Run(
    Pipeline pipeline,
    Engine engine,
    int eventsPerWindow,
    Duration warmUp,
    Duration stretch,
    int stretches)
    implements Serializable {
  /** What a run showed: the rate of each stretch, and whether all its windows were right. */
  record Result(Run run, List<Double> rates, boolean matches, long windows, long checkpoints)
      implements Serializable {
    double eventsPerSecond() {
      List<Double> sorted = rates.stream().sorted().toList();
      return (sorted.get((rates.size() - 1) / 2) + sorted.get(rates.size() / 2)) / 2;
    }

    /** Returns the distance from the slowest stretch to the fastest, as a share of the median. */
    double spread() {
      return (Collections.max(rates) - Collections.min(rates)) / eventsPerSecond();
    }
  }
}
