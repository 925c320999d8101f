package io.flinktsp.kafka;

import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.flink.util.function.ThrowingConsumer;

/** Lets a client open a schema, with no job around it. */
final class ClientContext
    implements SerializationSchema.InitializationContext,
        DeserializationSchema.InitializationContext {
  private ClientContext() {}

  static void open(ThrowingConsumer<ClientContext, Exception> schema) {
    try {
      schema.accept(new ClientContext());
    } catch (Exception e) {
      throw new IllegalArgumentException("A schema could not be opened: " + e, e);
    }
  }

  @Override
  public MetricGroup getMetricGroup() {
    return new UnregisteredMetricsGroup();
  }

  @Override
  public UserCodeClassLoader getUserCodeClassLoader() {
    return SimpleUserCodeClassLoader.create(Thread.currentThread().getContextClassLoader());
  }
}
