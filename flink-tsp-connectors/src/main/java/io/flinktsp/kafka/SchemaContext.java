package io.flinktsp.kafka;

import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.UserCodeClassLoader;

/** Lets a function open a schema. Flink's own adapter is internal. */
final class SchemaContext
    implements SerializationSchema.InitializationContext, UserCodeClassLoader {
  private final RuntimeContext function;

  SchemaContext(RuntimeContext function) {
    this.function = function;
  }

  @Override
  public MetricGroup getMetricGroup() {
    return function.getMetricGroup().addGroup("user");
  }

  @Override
  public UserCodeClassLoader getUserCodeClassLoader() {
    return this;
  }

  @Override
  public ClassLoader asClassLoader() {
    return function.getUserCodeClassLoader();
  }

  @Override
  public void registerReleaseHookIfAbsent(String name, Runnable hook) {
    function.registerUserCodeClassLoaderReleaseHookIfAbsent(name, hook);
  }
}
