package io.flinktsp.examples.faults;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * Flink's reporter for Prometheus on a port of loopback, where Flink's own factory would listen on
 * all addresses. It announces the port by a file that Prometheus discovers.
 */
public final class LoopbackReporter implements MetricReporterFactory {
  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    MetricReporter reporter = new AbstractPrometheusReporter() {};
    try {
      Field registry = AbstractPrometheusReporter.class.getDeclaredField("registry");
      registry.setAccessible(true);
      InetAddress loopback = InetAddress.getLoopbackAddress();
      int port =
          new HTTPServer(
                  new InetSocketAddress(loopback, 0),
                  (CollectorRegistry) registry.get(reporter),
                  true)
              .getPort();
      Files.writeString(
          Path.of(properties.getProperty("targets"), port + ".json"),
          "[{\"targets\": [\"%s:%d\"]}]".formatted(loopback.getHostAddress(), port));
      return reporter;
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
