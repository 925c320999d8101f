package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.route.Declarer;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.DirectAccess;
import io.flinktsp.internal.store.MovedRows;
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
  private final Catalog catalog;
  private final Declarers declarers;
  private final Worker worker;
  private final ShardStore store;
  private final List<DirectAccess> rows;
  private final Queue<Failure> failures = new ArrayDeque<>();

  /** The record of a transaction whose pre-process has thrown. */
  record Failure(Effects.Output output, long timestamp) {}

  Restorer(
      Catalog catalog, TableStore[] tables, Declarers declarers, Worker worker, ShardStore store) {
    this.catalog = catalog;
    this.declarers = declarers;
    this.worker = worker;
    this.store = store;
    rows =
        IntStream.range(0, tables.length)
            .mapToObj(table -> new DirectAccess(catalog.get(table), tables[table]))
            .toList();
  }

  /** See {@link ShardStore#nextMoved}. */
  @Nullable MovedRows nextMoved() throws Exception {
    return store.nextMoved();
  }

  /** Returns each shard's part of the rows. */
  List<MovedRows> split(MovedRows moved, Placement placement) {
    return moved.splitAmong(placement, catalog.get(moved.table()));
  }

  /** Takes in rows that this shard owns from now on. */
  void adopt(MovedRows moved) throws Exception {
    Rows batch = moved.rows();
    for (int slot = 0; slot < batch.size(); slot++) {
      rows.get(moved.table()).restore(batch.key(slot), requireNonNull(batch.value(slot)));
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
      long timestamp = restored.timestamp(index);
      Object event = held instanceof LateEvent late ? late.event() : held;
      try {
        if (declarer.declare(event, timestamp, declared.keys())) {
          declared.addInPlaceOf(restored, index, declarers.keep(restored.input(), held));
        }
      } catch (Exception e) {
        worker
            .outputsOf(restored.input(), event, timestamp, e)
            .forEach(output -> failures.add(new Failure(output, timestamp)));
      }
    }
    return declared;
  }

  /** Returns the next record that has yet to be emitted, or null. */
  @Nullable Failure takeFailure() {
    return failures.poll();
  }
}
