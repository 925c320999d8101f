package io.flinktsp.benchmarks.windows;

import java.util.Locale;

/** Whose windows a job uses. */
enum Engine {
  TSP,
  FLINK,
  /** Flink's windows behind a {@link Combiner}. */
  FLINK_COMBINED;

  FlinkPipelines flinkPipelines() {
    return new FlinkPipelines(this == FLINK_COMBINED);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
