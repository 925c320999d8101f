package io.flinktsp.benchmarks.trial;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/**
 * How long outcomes took to reach the sink, in nanoseconds. Empty unless the rate is fixed.
 *
 * @param total from the time at which the event was due to be sent
 * @param beyondWatermark from the time at which the watermark that releases it was due, or 0 for an
 *     outcome that came before that
 */
public record Latencies(Histogram total, Histogram beyondWatermark) implements Serializable {
  private static final int SIGNIFICANT_DIGITS = 3;

  /** Makes empty histograms, which grow as needed. */
  public Latencies() {
    this(new Histogram(SIGNIFICANT_DIGITS), new Histogram(SIGNIFICANT_DIGITS));
  }

  /** Adds all that another has recorded. */
  public void merge(Latencies other) {
    total.add(other.total);
    beyondWatermark.add(other.beyondWatermark);
  }

  void record(Timetable timetable, long index, long nowNanos) {
    total.recordValue(Math.max(0, nowNanos - timetable.dueNanos(index)));
    beyondWatermark.recordValue(Math.max(0, nowNanos - timetable.watermarkDueNanos(index)));
  }

  /** Returns the figures that reports give, by their names. */
  public static Map<String, Double> percentilesInMillis(Histogram nanos) {
    Map<String, Double> millis = new LinkedHashMap<>();
    millis.put("p50", nanos.getValueAtPercentile(50) / 1e6);
    millis.put("p99", nanos.getValueAtPercentile(99) / 1e6);
    millis.put("p99.9", nanos.getValueAtPercentile(99.9) / 1e6);
    millis.put("max", nanos.getMaxValue() / 1e6);
    return millis;
  }
}
