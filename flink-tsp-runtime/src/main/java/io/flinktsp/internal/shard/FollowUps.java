package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.txn.Effects;
import io.flinktsp.internal.txn.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;

/** Turns what transactions have scheduled into bundles, numbered in the order of their parents. */
final class FollowUps {
  private final Worker worker;
  private final Declarers declarers;
  private final List<Parent> parents = new ArrayList<>();
  private long flushes;

  FollowUps(Declarers declarers, Worker worker) {
    this.declarers = declarers;
    this.worker = worker;
  }

  /** Notes what a wave has scheduled. */
  void collect(Wave wave) {
    for (int position = 0; position < wave.size(); position++) {
      if (wave.output(position) instanceof Effects effects && !effects.scheduled().isEmpty()) {
        parents.add(new Parent(wave.bundle(position), wave.index(position), effects.scheduled()));
      }
    }
  }

  /**
   * Declares the keys of all that was collected, and returns it. Call when all earlier transactions
   * have run, since waves of several shards do not keep the order.
   *
   * @param failures takes the records of those whose pre-process throws, with their timestamps
   */
  List<Bundle> flush(ObjLongConsumer<Effects.Output> failures) throws Exception {
    if (parents.isEmpty()) {
      return List.of();
    }
    parents.sort((a, b) -> a.bundle.compare(a.index, b.bundle, b.index));
    Arrival arrival = Arrival.ofFollowUps(flushes++);
    Map<Integer, Bundle> bundles = new TreeMap<>();
    int ordinal = 0;
    for (Parent parent : parents) {
      for (Effects.Scheduled followUp : parent.scheduled) {
        Bundle bundle =
            bundles.computeIfAbsent(followUp.function(), input -> new Bundle(input, 1, 2));
        try {
          if (declarers
              .of(followUp.function())
              .declare(followUp.event(), followUp.timestamp(), bundle.keys())) {
            Object event = declarers.keep(followUp.function(), followUp.event());
            bundle.add(followUp.timestamp(), Long.MAX_VALUE, arrival, ordinal++, event);
          }
        } catch (Exception e) {
          worker
              .outputsOf(followUp.function(), followUp.event(), followUp.timestamp(), e)
              .forEach(output -> failures.accept(output, followUp.timestamp()));
        }
      }
    }
    parents.clear();
    return bundles.values().stream().map(bundle -> bundle.seal(arrival)).toList();
  }

  private record Parent(Bundle bundle, int index, List<Effects.Scheduled> scheduled) {}
}
