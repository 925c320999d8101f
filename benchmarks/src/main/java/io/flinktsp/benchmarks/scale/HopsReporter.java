package io.flinktsp.benchmarks.scale;

import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.jspecify.annotations.Nullable;

/** Keeps the metric {@code hops} of the one shard in a TaskManager. */
public final class HopsReporter implements MetricReporter, MetricReporterFactory {
  private static final AtomicReference<@Nullable Counter> HOPS = new AtomicReference<>();

  static long hops() {
    Counter hops = HOPS.get();
    return hops == null ? 0 : hops.getCount();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (name.equals("hops")) {
      HOPS.set((Counter) metric);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
