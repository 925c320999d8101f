package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.order.WaveRunner;
import io.flinktsp.internal.store.TableStore;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs the transactions that may find that they need rows of another shard: those that open a
 * borrowed partition, and those that declare nothing. Each runs by itself. If it misses rows it is
 * undone, and runs again once their owner has sent them. The owner always can, since it waits for
 * its partition or its turn.
 */
final class Tentatives {
  private final Neighbours neighbours;
  private final Flows flows;
  private final TableStore[] tables;
  private final Limits limits;
  private final List<UnaryOperator<Object>> eventCopiers;
  private final BitSet ready = new BitSet();

  /** By position, what a transaction waits for. */
  private final Map<Integer, MissingRows> fetching = new HashMap<>();

  /** Null unless a transaction that declares nothing has begun, and has not ended. */
  private @Nullable FoundRows found;

  private long fetches;

  Tentatives(
      Neighbours neighbours,
      Flows flows,
      TableStore[] tables,
      Limits limits,
      List<UnaryOperator<Object>> eventCopiers) {
    this.neighbours = neighbours;
    this.flows = flows;
    this.tables = tables;
    this.limits = limits;
    this.eventCopiers = eventCopiers;
  }

  long fetches() {
    return fetches;
  }

  /** Says that a transaction has all its loans. */
  void offer(int position) {
    ready.set(position);
  }

  /** Returns the position of the earliest transaction that can run, or a negative number. */
  int next() {
    return ready.nextSetBit(0);
  }

  /** Returns the rows that a transaction waits for, if it does. */
  LoopMessage.@Nullable Wanted wantedBy(int position) {
    MissingRows missing = fetching.get(position);
    return missing == null ? null : missing.wanted;
  }

  void receive(LoopMessage.Fetched fetched) {
    requireNonNull(fetching.remove(fetched.request())).receiver.accept(fetched.rows());
    ready.set(fetched.request());
  }

  /**
   * Runs a transaction, and tells whether it got to its end.
   *
   * @param slots gives the slot of each of its accesses in the round, unless it declares nothing
   */
  boolean run(Wave round, int position, IntUnaryOperator slots, Wave wave, WaveRunner runner)
      throws Exception {
    ready.clear(position);
    Bundle bundle = round.bundle(position);
    int index = round.index(position);
    // The function may change its event, which a later run needs as it was.
    Bundle copy = new Bundle(bundle.input(), 1, bundle.endKey(index) - bundle.firstKey(index));
    copy.add(
        bundle, index, LateEvent.copyOf(bundle.event(index), eventCopiers.get(bundle.input())));
    wave.reset(1);
    wave.add(copy, 0);
    try {
      if (flows.declaresNothing(bundle.input())) {
        runUndeclared(wave, runner);
      } else {
        runDeclared(wave, access -> slots.applyAsInt(round.firstAccess(position) + access), runner);
      }
      return true;
    } catch (MissingRows missing) {
      fetches++;
      fetching.put(position, missing);
      neighbours
          .post()
          .send(missing.owner, new LoopMessage.Fetch(neighbours.self(), position, missing.wanted));
      return false;
    }
  }

  private void runDeclared(Wave wave, IntUnaryOperator slots, WaveRunner runner) throws Exception {
    @Nullable Object[] before = new Object[wave.accesses()];
    for (int access = 0; access < before.length; access++) {
      wave.setSlot(access, slots.applyAsInt(access));
      before[access] = tables[wave.tableOf(0, access)].value(wave.slot(access));
    }
    wave.markTentative(null);
    try {
      runner.run(wave);
    } catch (MissingRows missing) {
      // A receipt, or a transaction that has triggered the one which stopped, may have been
      // written.
      for (int access = 0; access < before.length; access++) {
        TableStore store = tables[wave.tableOf(0, access)];
        if (store.value(wave.slot(access)) != before[access]) {
          store.write(wave.slot(access), before[access]);
        }
      }
      throw missing;
    }
  }

  private void runUndeclared(Wave wave, WaveRunner runner) throws Exception {
    FoundRows rows =
        found != null
            ? found
            : new FoundRows(neighbours.self(), neighbours.placement(), flows, tables, limits);
    found = rows;
    // Even such a function has keys declared for it, such as its event's id.
    DeclaredKeys keys = wave.bundle(0).keys();
    for (int key = 0; key < keys.size(); key++) {
      wave.setSlot(key, rows.slotOf(keys.table(key), new RowKey(keys.code(key), keys.body(key))));
    }
    wave.markTentative(rows);
    try {
      runner.run(wave);
    } catch (MissingRows missing) {
      rows.undo();
      throw missing;
    }
    found = null;
    rows.finish(neighbours.post());
  }
}
