package io.flinktsp.internal.shard;

import io.flinktsp.internal.bundle.Arrival;
import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.engine.Trail;
import io.flinktsp.internal.engine.Wave;
import io.flinktsp.internal.engine.Worker;
import io.flinktsp.internal.router.Declarer;
import io.flinktsp.internal.row.Catalog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import org.apache.flink.util.IOUtils;

/** Turns what transactions have scheduled into bundles, numbered in the order of their parents. */
final class FollowUps implements AutoCloseable {
  private final Worker worker;
  private final Declarer[] declarers;
  private final List<UnaryOperator<Object>> eventCopiers;
  private final List<Parent> parents = new ArrayList<>();
  private long flushes;

  /** Takes a copy of the definition that no other thread uses. */
  FollowUps(Definition definition, Serializers serializers, Worker worker) {
    Catalog catalog = serializers.catalog();
    eventCopiers = serializers.eventCopiers();
    this.worker = worker;
    Flows flows = new Flows(definition);
    declarers = new Declarer[definition.functions().size()];
    Arrays.setAll(declarers, function -> new Declarer(definition, flows, catalog, function));
  }

  void open() throws Exception {
    for (Declarer declarer : declarers) {
      declarer.open();
    }
  }

  List<Activity> activities() {
    return Arrays.stream(declarers).map(Declarer::activity).toList();
  }

  /** Notes what a wave has scheduled. */
  void collect(Wave wave) {
    for (int position = 0; position < wave.size(); position++) {
      List<Trail.Scheduled> scheduled = ((Trail) wave.output(position)).scheduled();
      if (!scheduled.isEmpty()) {
        parents.add(new Parent(wave.bundle(position), wave.index(position), scheduled));
      }
    }
  }

  /**
   * Declares the keys of all that was collected, and returns it. Call when all earlier transactions
   * have run, since waves of several shards do not keep the order.
   *
   * @param failures takes the records of those whose pre-process throws, with their timestamps
   */
  List<Bundle> flush(ObjLongConsumer<Trail.Output> failures) throws Exception {
    if (parents.isEmpty()) {
      return List.of();
    }
    parents.sort((a, b) -> a.bundle.compare(a.index, b.bundle, b.index));
    Arrival arrival = Arrival.ofFollowUps(flushes++);
    Map<Integer, Bundle> bundles = new TreeMap<>();
    int ordinal = 0;
    for (Parent parent : parents) {
      for (Trail.Scheduled followUp : parent.scheduled) {
        Bundle bundle =
            bundles.computeIfAbsent(followUp.function(), input -> new Bundle(input, 1, 2));
        try {
          if (declarers[followUp.function()].declare(followUp.event(), bundle.keys())) {
            // Pre-process may hold on to what it was given.
            Object event = eventCopiers.get(followUp.function()).apply(followUp.event());
            bundle.add(followUp.timestamp(), Long.MAX_VALUE, arrival, ordinal++, event);
          }
        } catch (Exception e) {
          worker
              .outputsOf(followUp, e)
              .forEach(output -> failures.accept(output, followUp.timestamp()));
        }
      }
    }
    parents.clear();
    return bundles.values().stream().map(bundle -> bundle.seal(arrival)).toList();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(declarers);
  }

  private record Parent(Bundle bundle, int index, List<Trail.Scheduled> scheduled) {}
}
