package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Failures;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.route.Declarer;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.RestoredRows;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.txn.Effects;
import io.flinktsp.internal.txn.Worker;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fits what a shard has restored to the job that now runs. */
final class Restorer {
  private final Definition definition;
  private final Declarers declarers;
  private final Worker worker;
  private final ShardStore store;
  private final List<RestoredRows> tables;
  private final Queue<Failure> failures = new ArrayDeque<>();

  /** The record of a transaction whose pre-process has thrown. */
  record Failure(Effects.Output output, long timestamp) {}

  Restorer(
      Definition definition,
      Catalog catalog,
      TableStore[] caches,
      Declarers declarers,
      Worker worker,
      ShardStore store) {
    this.definition = definition;
    this.declarers = declarers;
    this.worker = worker;
    this.store = store;
    tables =
        IntStream.range(0, caches.length)
            .mapToObj(table -> new RestoredRows(catalog.get(table), caches[table]))
            .toList();
  }

  /** See {@link ShardStore#nextMoved}. */
  @Nullable MovedRows nextMoved() throws Exception {
    return store.nextMoved();
  }

  /** Takes in rows that this shard owns from now on. */
  void adopt(MovedRows moved) throws Exception {
    Rows rows = moved.rows();
    for (int slot = 0; slot < rows.size(); slot++) {
      tables.get(moved.table()).accept(rows.key(slot), requireNonNull(rows.value(slot)));
    }
  }

  /**
   * Returns restored transactions with the keys that today's functions declare. The stored ones may
   * have other bytes, and be those of other code. Each transaction keeps its place in the order.
   */
  Bundle declare(Bundle restored) throws Exception {
    declarers.open();
    Declarer declarer = declarers.of(restored.input());
    Bundle declared = new Bundle(restored.input(), restored.size(), restored.size());
    for (int index = 0; index < restored.size(); index++) {
      Object held = restored.event(index);
      Object event = held instanceof LateEvent late ? late.event() : held;
      try {
        if (declarer.declare(event, declared.keys())) {
          declared.addInPlaceOf(restored, index, declarers.keep(restored.input(), held));
        }
      } catch (Exception e) {
        fail(restored, index, event, e);
      }
    }
    return declared;
  }

  /** Returns the next record that has yet to be emitted, or null. */
  @Nullable Failure takeFailure() {
    return failures.poll();
  }

  private void fail(Bundle bundle, int index, Object event, Exception cause) throws Exception {
    int function = bundle.input();
    long timestamp = bundle.timestamp(index);
    if (bundle.arrival(index).isFollowUp()) {
      for (Effects.Output output :
          worker.outputsOf(new Effects.Scheduled(function, event, timestamp), cause)) {
        failures.add(new Failure(output, timestamp));
      }
    } else {
      Refusal refusal =
          new Refusal(function, Failures.outcomeOf(definition, function, event, timestamp, cause));
      failures.add(
          new Failure(
              new Effects.Output(function, Outcome.Status.FAILED, worker.outputOf(refusal)),
              timestamp));
    }
  }
}
