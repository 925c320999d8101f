package io.flinktsp.internal.shard;

import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Places;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.route.Declarer;
import io.flinktsp.internal.store.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.util.IOUtils;

/** Pre-processes events on a shard, with a copy of the functions that is made when it is needed. */
final class Declarers implements AutoCloseable {
  private final Definition shared;
  private final SerializerConfig config;
  private final ClassLoader classLoader;
  private final Activity activity = new Activity();
  private final List<Declarer> declarers = new ArrayList<>();
  private List<UnaryOperator<Object>> eventCopiers = List.of();

  Declarers(Definition definition, SerializerConfig config, ClassLoader classLoader) {
    shared = definition;
    this.config = config;
    this.classLoader = classLoader;
  }

  /** Opens all functions' pre-processes, unless they are open. */
  void open() throws Exception {
    if (!declarers.isEmpty()) {
      return;
    }
    Definition own = shared.copy(classLoader);
    Flows flows = new Flows(own);
    Serializers serializers = new Serializers(own, config);
    Catalog catalog = serializers.catalog();
    eventCopiers = serializers.eventCopiers();
    for (int function = 0; function < own.functions().size(); function++) {
      declarers.add(
          new Declarer(own, flows, catalog, function, activity, new Places(own, serializers)));
      declarers.get(function).open();
    }
  }

  Declarer of(int function) {
    return declarers.get(function);
  }

  /**
   * Returns a copy of what a bundle holds for an event, since pre-process may have kept the event.
   */
  Object keep(int function, Object held) {
    return LateEvent.copyOf(held, eventCopiers.get(function));
  }

  Activity activity() {
    return activity;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(declarers);
  }
}
