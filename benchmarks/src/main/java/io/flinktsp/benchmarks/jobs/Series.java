package io.flinktsp.benchmarks.jobs;

import io.flinktsp.benchmarks.trial.Case;
import io.flinktsp.benchmarks.trial.Contender;
import io.flinktsp.benchmarks.trial.Latencies;
import io.flinktsp.benchmarks.trial.Measurement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The repeats of one system on one case. */
record Series(Case ledgerCase, Contender system, int parallelism, List<Measurement> runs) {
  double eventsPerSecond() {
    return median(Measurement::eventsPerSecond);
  }

  /** Returns the distance from the slowest run to the fastest, as a share of the median. */
  double spread() {
    var rates = runs.stream().mapToDouble(Measurement::eventsPerSecond).summaryStatistics();
    return (rates.getMax() - rates.getMin()) / eventsPerSecond();
  }

  long liveHeapBytes() {
    return Math.round(median(Measurement::liveHeapBytes));
  }

  boolean matchesSerial() {
    return runs.stream().allMatch(Measurement::matchesSerial);
  }

  /** Returns the latencies of all runs together. */
  Latencies latencies() {
    Latencies all = new Latencies();
    runs.forEach(run -> all.merge(run.latencies()));
    return all;
  }

  String verdict() {
    return system == Contender.NOOP ? "-" : matchesSerial() ? "yes" : "no";
  }

  /** Returns the fields of the JSON report, in a map that may be added to. */
  Map<String, Object> toJson() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("case", ledgerCase.toString());
    fields.put("system", system.toString());
    fields.put("eventsPerSecond", Math.round(eventsPerSecond()));
    fields.put("matchesSerial", matchesSerial());
    fields.put("spread", Math.round(spread() * 1_000) / 1_000.0);
    fields.put("liveHeapBytes", liveHeapBytes());
    fields.put("parallelism", parallelism);
    fields.put("runs", runs.stream().map(Series::describe).toList());
    return fields;
  }

  private static Map<String, Object> describe(Measurement run) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("eventsPerSecond", Math.round(run.eventsPerSecond()));
    fields.put("events", run.events());
    fields.put("checkpoints", run.checkpoints());
    return fields;
  }

  private double median(ToDoubleFunction<Measurement> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
