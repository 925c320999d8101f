package io.flinktsp.internal.txn;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayList;
import java.util.List;

/** The commit of an operator in which some table has expiry or a change stream. */
final class Commits {
  private Commits() {}

  /**
   * Writes a transaction's rows, and returns its changes to partitioned tables that are watched.
   */
  static List<RowChange> commit(
      Catalog catalog, TableStore[] caches, Writes writes, Wave wave, int position) {
    DeclaredKeys keys = wave.bundle(position).keys();
    long timestamp = wave.bundle(position).timestamp(wave.index(position));
    int first = wave.firstAccess(position);
    List<RowChange> changes = new ArrayList<>();
    for (int access = first; access < wave.firstAccess(position + 1); access++) {
      if (!writes.isWritten(access - first)) {
        continue;
      }
      int key = wave.keyOf(position, access);
      BoundTable table = catalog.get(keys.table(key));
      TableStore cache = caches[keys.table(key)];
      Object after = writes.value(access - first);
      if (table.isWatched() && !table.isWhole()) {
        Object before = table.valueAt(cache.value(wave.slot(access)), timestamp);
        if (before != null || after != null) {
          changes.add(
              new RowChange(
                  keys.table(key), new RowKey(keys.code(key), keys.body(key)), before, after));
        }
      }
      cache.write(wave.slot(access), table.toStore(after, timestamp));
    }
    return changes;
  }
}
