package io.flinktsp.internal.txn;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.SortedRows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** One transaction's use of unpartitioned tables. To its {@link RowAccess}, each is one row. */
final class WholeAccess {
  private final Catalog catalog;
  private final RowAccess rows;

  // By table: its rows as the transaction sees them, once it has looked, and whether it has
  // written.
  private final @Nullable SortedRows[] seen;
  private final boolean[] changed;

  /** By table, the keys written, where an invariant or a change stream needs them. */
  private @Nullable Map<Integer, Set<RowKey>> written;

  WholeAccess(Catalog catalog, RowAccess rows) {
    this.catalog = catalog;
    this.rows = rows;
    seen = new SortedRows[catalog.size()];
    changed = new boolean[seen.length];
  }

  SortedRows all(int table) {
    SortedRows all = seen[table];
    if (all == null) {
      all = committed(table);
      seen[table] = all;
    }
    return all;
  }

  void replace(int table, SortedRows all) {
    if (!changed[table]) {
      rows.wholeRowOf(table, true);
      changed[table] = true;
    }
    seen[table] = all;
  }

  /** Returns a copy of the value, of the default, or else throws. */
  Object get(int table, Object key) {
    BoundTable bound = catalog.get(table);
    RowKey row = keyOf(table, key);
    Object value = all(table).get(row);
    return bound.copy(value != null ? value : bound.defaultFor(row));
  }

  @Nullable Object find(int table, Object key) {
    Object value = all(table).get(keyOf(table, key));
    return value == null ? null : catalog.get(table).copy(value);
  }

  /** Sets a row to a copy of the value, or with null deletes it. */
  void write(int table, Object key, @Nullable Object value) {
    BoundTable bound = catalog.get(table);
    RowKey row = keyOf(table, key);
    replace(table, all(table).with(row, value == null ? null : admit(table, value)));
    if (bound.isWatched() || bound.table().hasInvariants()) {
      if (written == null) {
        written = new LinkedHashMap<>();
      }
      written.computeIfAbsent(table, unused -> new LinkedHashSet<>()).add(row);
    }
  }

  /** Returns a copy of a value that is fit to be stored, or fails the transaction. */
  Object admit(int table, Object value) {
    try {
      catalog.get(table).checkSize(value);
    } catch (RuntimeException e) {
      rows.fail(e);
      throw e;
    }
    return catalog.get(table).copy(value);
  }

  Object copy(int table, Object value) {
    return catalog.get(table).copy(value);
  }

  /** Null is no bound. */
  <K, V> Stream<Map.Entry<K, V>> scan(int table, @Nullable RowKey from, @Nullable RowKey to) {
    return StreamSupport.stream(new Entries<K, V>(catalog.get(table), all(table), from, to), false);
  }

  RowKey keyOf(int table, @Nullable Object key) {
    return catalog.get(table).rowKeyOf(given(table, key));
  }

  RowKey boundOf(int table, @Nullable Object key) {
    return catalog.get(table).boundOf(given(table, key));
  }

  private Object given(int table, @Nullable Object key) {
    if (key == null) {
      throw rows.misuse(
          "key null of table '" + catalog.get(table).table().name() + "'", "cannot exist");
    }
    return key;
  }

  /**
   * Hands the tables to the {@link RowAccess}, rejects the transaction if a row breaks an
   * invariant, and returns the changes to watched tables.
   */
  List<RowChange> finish() {
    for (int table = 0; table < changed.length; table++) {
      if (changed[table]) {
        rows.adopt(rows.wholeRowOf(table, true), all(table).size() == 0 ? null : all(table));
      }
    }
    if (written == null) {
      return List.of();
    }
    List<RowChange> changes = new ArrayList<>();
    written.forEach(
        (table, keys) -> {
          BoundTable bound = catalog.get(table);
          SortedRows old = committed(table);
          for (RowKey key : keys) {
            Object after = all(table).get(key);
            String violation = after != null && rows.isUndecided() ? bound.violation(after) : null;
            if (violation != null) {
              rows.abort(violation);
            }
            if (bound.isWatched() && (after != null || old.get(key) != null)) {
              changes.add(new RowChange(table, key, old.get(key), after));
            }
          }
        });
    return changes;
  }

  private SortedRows committed(int table) {
    return SortedRows.in(rows.committed(rows.wholeRowOf(table, false)));
  }
}
