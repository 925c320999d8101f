package io.flinktsp.benchmarks.growth;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job whose events are the numbers from 0, each with itself as its timestamp.
 *
 * @param functions one for each input, among which the events are dealt in turn
 * @param followUp what each event schedules, to fire after the peak
 * @param held whether all events wait for another input until after the peak
 * @param sum what all results add up to
 */
record Load(
    long events,
    List<Table<?, ?>> tables,
    List<TransactionFunction<Long, Outcome<Long, Long>>> functions,
    @Nullable TransactionFunction<Long, Outcome<Long, Long>> followUp,
    boolean held,
    long sum) {
  private static final int EVENTS_PER_WATERMARK = 500;

  static Load of(
      long events,
      List<Table<?, ?>> tables,
      TransactionFunction<Long, Outcome<Long, Long>> function,
      long sum) {
    return new Load(events, tables, List.of(function), null, false, sum);
  }

  int eventsPerWatermark() {
    return held ? 1 : EVENTS_PER_WATERMARK;
  }

  long outcomesAtPeak() {
    return held ? 0 : events;
  }

  long outcomes() {
    return followUp == null ? events : 2 * events;
  }
}
