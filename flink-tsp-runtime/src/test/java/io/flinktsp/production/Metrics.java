package io.flinktsp.production;

import io.flinktsp.cluster.Cluster;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * A reporter that shows tests the metrics in the group {@code tsp}. Flink loads it as a service.
 */
public final class Metrics implements MetricReporterFactory, MetricReporter {
  private static final String GROUP = ".tsp.";
  private static final Map<Metric, Name> LIVE = new ConcurrentHashMap<>();

  private record Name(String job, String inGroup) {}

  /** Starts a cluster that reports here. */
  public static Cluster cluster() {
    return new Cluster(
        1,
        4,
        Configuration.fromMap(
            Map.of("metrics.reporter.test.factory.class", Metrics.class.getName())));
  }

  public static List<Object> values(JobID job, String name) {
    Name wanted = new Name(job.toString(), name);
    return LIVE.entrySet().stream()
        .filter(entry -> entry.getValue().equals(wanted))
        .map(entry -> valueOf(entry.getKey()))
        .toList();
  }

  static List<String> names(JobID job) {
    return LIVE.values().stream()
        .filter(name -> name.job.equals(job.toString()))
        .map(Name::inGroup)
        .distinct()
        .toList();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    String identifier = group.getMetricIdentifier(name);
    int start = identifier.indexOf(GROUP);
    if (start >= 0) {
      LIVE.put(
          metric,
          new Name(
              group.getAllVariables().get("<job_id>"),
              identifier.substring(start + GROUP.length())));
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    LIVE.remove(metric);
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}

  private static Object valueOf(Metric metric) {
    return metric instanceof Gauge<?> gauge ? gauge.getValue() : ((Counter) metric).getCount();
  }
}
