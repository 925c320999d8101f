package io.flinktsp.internal.txn;

import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.Expiring;
import io.flinktsp.internal.store.TableStore;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Brings the events and rows of the next few transactions into the processor's cache. In a tight
 * loop their misses overlap, where each function would wait for its own one by one.
 */
final class Prefetcher {
  /** So many transactions hide a miss, and their objects stay in the nearest caches. */
  static final int TRANSACTIONS = 32;

  private final TableStore[] tables;
  private final List<ToLongFunction<@Nullable Object>> events;
  private final List<ToLongFunction<@Nullable Object>> rows;
  private final boolean hasObjects;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads.
  private long touched;

  Prefetcher(Serializers serializers, TableStore[] tables) {
    this.tables = tables;
    events = serializers.eventTouches();
    rows = serializers.valueTouches();
    hasObjects = Arrays.stream(tables).anyMatch(table -> !table.isPacked());
  }

  /** Call while no other thread runs transactions. */
  void fetch(Wave wave, int from, int to) {
    if (!hasObjects) {
      return;
    }
    long seen = 0;
    for (int position = from; position < to; position++) {
      Bundle bundle = wave.bundle(position);
      int index = wave.index(position);
      seen += events.get(bundle.input()).applyAsLong(bundle.event(index));
      int access = wave.firstAccess(position);
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++, access++) {
        seen += touchRow(bundle.keys().table(key), wave.slot(access));
        DeclaredRows declared = bundle.keys().rows(key);
        seen += declared == null ? 0 : declared.key(declared.size() - 1).length;
      }
      DeclaredKeys predicted = bundle.predictedKeys();
      if (predicted != null) {
        int[] hints = predicted.slotHints(tables);
        for (int key = bundle.firstPredicted(index);
            key < bundle.firstPredicted(index + 1);
            key++) {
          seen += predicted.touch(key, tables) + touchRow(predicted.table(key), hints[key]);
        }
      }
    }
    touched = seen;
  }

  private long touchRow(int table, int slot) {
    Object held = tables[table].isPacked() ? null : tables[table].valueAtHand(slot);
    return rows.get(table).applyAsLong(held instanceof Expiring row ? row.value() : held);
  }
}
