package io.flinktsp.benchmarks.windows;

import java.util.Locale;

/** Whose windows a job uses. */
enum Engine {
  TSP,
  FLINK;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
