package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.format.TableFormat;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundIndex;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.Deadlines;
import io.flinktsp.internal.store.Derivation;
import io.flinktsp.internal.store.DerivedTables;
import io.flinktsp.internal.store.DirectAccess;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.RowHistory;
import io.flinktsp.internal.store.RowSink;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.upgrade.TableUpgrade;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * Opens a shard's tables, and fits the hidden ones that are derived from them to the job that now
 * runs. A table's format lists those that were kept up to date with it. An index or a table of
 * deadlines that is not on that list, or whose table has changed in any way, is built anew. A
 * history that is not on it starts afresh.
 */
final class RestoredTables {
  private final KeyedScope scope;
  private final Definition definition;
  private final Serializers serializers;
  private final Catalog catalog;
  private final Flows flows;
  private final KeyedTables keyed;
  private final MovingRows moving;

  // By table.
  private final List<TableStates> states = new ArrayList<>();
  private final List<TableStore> stores = new ArrayList<>();

  private final List<Derivation> rebuilt = new ArrayList<>();

  /** The names of the derived tables that the next restore has to build once more. */
  private final Set<String> unfinished = new HashSet<>();

  /** The last frontier that was saved, short of the end of time. */
  private long reached = Long.MIN_VALUE;

  RestoredTables(
      KeyedScope scope,
      Definition definition,
      Serializers serializers,
      MovingRows moving,
      int slots) {
    this.scope = scope;
    this.definition = definition;
    this.serializers = serializers;
    this.moving = moving;
    catalog = serializers.catalog();
    flows = new Flows(definition);
    keyed = new KeyedTables(scope, serializers, slots);
  }

  /** Call for each table in turn. A derived one comes after the user's. */
  TableStore open(int table) throws Exception {
    for (int source = 0; source < table; source++) {
      DerivedTables derived = catalog.derivedFrom(source);
      if (derived == null) {
        continue;
      }
      if (derived.history() != null && derived.history().table() == table) {
        boolean listed = storedFingerprint(source, table) != null;
        return open(table, false, stored -> listed);
      }
      for (Derivation derivation : derived.derivations()) {
        if (derivation.table() == table) {
          return openDerived(source, derivation);
        }
      }
    }
    TableStore store = open(table, flows.isHiddenTable(table), stored -> true);
    states.get(table).describeDerivedBy(() -> describeDerived(table));
    for (String name : storedDerived(table).fingerprints().keySet()) {
      if (!definition.tableNames().contains(name)) {
        discard(name);
      }
    }
    return store;
  }

  /** See {@link ShardStore#finishRestore}. */
  void finish(long frontier) throws Exception {
    for (Derivation derivation : rebuilt) {
      if (frontier == Long.MAX_VALUE) {
        // Which rows have expired is known only once the frontier has been reset.
        unfinished.add(nameOf(derivation.table()));
      }
      if (derivation instanceof Deadlines deadlines) {
        dropPassed(deadlines, frontier);
      } else if (derivation instanceof BoundIndex index && index.index().isUnique()) {
        checkUnique(index, frontier);
      }
    }
    for (int table = 0; table < stores.size(); table++) {
      DerivedTables derived = catalog.derivedFrom(table);
      if (derived != null && derived.history() != null && states.get(table).isRestored()) {
        stores.get(table).startHistoryAt(startOf(table, derived.history(), frontier));
      }
    }
  }

  /** Call before each snapshot. */
  void noteFrontier(long frontier) {
    if (frontier < Long.MAX_VALUE) {
      reached = Math.max(reached, frontier);
    }
  }

  /** Takes all rows out of a stored table that the job does not have. */
  void drain(Table<?, ?> table, RowSink sink) throws Exception {
    keyed.drain(statesOfOther(table, stored -> true), sink);
  }

  /** Deletes a derived table's rows, whatever their types. Its format is then of no use. */
  private void discard(String table) throws Exception {
    keyed.drain(
        statesOfOther(Table.hidden(table, Types.LONG, Types.LONG), stored -> false),
        (key, value) -> {});
  }

  private TableStore open(int table, boolean hidden, Predicate<TableFormat> keeps)
      throws Exception {
    states.add(
        new TableStates(scope::state, serializers, table, catalog.get(table), hidden, keeps));
    stores.add(keyed.restore(table, catalog.get(table), states.get(table), moving));
    return stores.get(table);
  }

  private TableStore openDerived(int source, Derivation derivation) throws Exception {
    int table = derivation.table();
    boolean listed =
        Long.valueOf(fingerprintOf(source, derivation)).equals(storedFingerprint(source, table))
            && isUnchanged(source, requireNonNull(states.get(source).stored()));
    TableStore store = open(table, true, stored -> listed && isUnchanged(table, stored));
    if (!states.get(table).isRestored()) {
      rebuild(source, derivation);
    }
    return store;
  }

  /** The entries go where rows with new keys do, since they too may belong to other shards. */
  private void rebuild(int source, Derivation derivation) throws Exception {
    BoundTable rows = catalog.get(source);
    RowSink entries = moving.sinkFor(derivation.table());
    TableStore.Visitor adding =
        (key, held) -> {
          Derivation.Entry entry;
          try {
            entry = derivation.entryOf(rows.keyOf(key), held);
          } catch (RuntimeException e) {
            throw new IllegalStateException(
                "The %s cannot be built for the row with %s. Mend that, and restore again. The cause: %s"
                    .formatted(derivation, rows.describe(key), e),
                e);
          }
          if (entry != null) {
            entries.accept(RowKey.withBody(new KeyBytes(entry.key())), entry.held());
          }
          return true;
        };
    stores.get(source).scan((key, held) -> rows.visit(key, held, adding));
    moving.visit(source, adding);
    moving.flush(derivation.table());
    rebuilt.add(derivation);
  }

  private void checkUnique(BoundIndex index, long frontier) throws Exception {
    try {
      stores
          .get(index.table())
          .scan(
              (key, partition) -> {
                index.checkUnique((OrderedRows) partition, KeyRange.ALL, frontier);
                return true;
              });
    } catch (IllegalArgumentException duplicate) {
      throw new IllegalStateException(
          duplicate.getMessage() + ". Restore without the index, and change one of the rows first.",
          duplicate);
    }
  }

  /** Whether a row that has expired is still stored is a matter of chance, so none of them acts. */
  private void dropPassed(Deadlines deadlines, long frontier) throws Exception {
    if (!scope.ownGroups().contains(0)) {
      return; // A table without partitions is in the first key group.
    }
    DirectAccess entries =
        new DirectAccess(catalog.get(deadlines.table()), stores.get(deadlines.table()));
    while (true) {
      RowCursor first =
          entries.partition(KeyComponents.SINGLE_PARTITION).cursor(KeyRange.ALL, false);
      if (!first.next() || (Long) deadlines.decode(first.key()).part() > frontier) {
        return;
      }
      entries.set(first.key(), null, 0);
      entries.trim();
    }
  }

  private long startOf(int table, RowHistory history, long frontier) {
    if (!states.get(history.table()).isRestored()) {
      return frontier;
    }
    long start = storedDerived(table).historyStart();
    var time = definition.settings().time();
    // After a reset, all that has run counts as before the frontier.
    return time.byArrival() && time.frontierReset() == null ? start : Math.min(start, frontier);
  }

  private TableFormat.Derived describeDerived(int table) {
    DerivedTables derived = catalog.derivedFrom(table);
    if (derived == null) {
      return TableFormat.Derived.NONE;
    }
    SortedMap<String, Long> fingerprints = new TreeMap<>();
    for (Derivation derivation : derived.derivations()) {
      fingerprints.put(nameOf(derivation.table()), fingerprintOf(table, derivation));
    }
    fingerprints.keySet().removeAll(unfinished);
    long start = stores.get(table).historyStart();
    RowHistory history = derived.history();
    if (history != null) {
      fingerprints.put(nameOf(history.table()), history.retentionMillis());
      // What the retention has let go does not come back with a longer one, or with a reset.
      start = Math.max(start, Timestamps.minus(reached, history.retentionMillis()));
    }
    return new TableFormat.Derived(fingerprints, start);
  }

  /** A reset brings back the expired rows that are still stored, whose entries may be gone. */
  private long fingerprintOf(int source, Derivation derivation) {
    Long reset = definition.settings().time().frontierReset();
    boolean expires = catalog.get(source).table().expiry().isPresent();
    return reset != null && expires && derivation instanceof BoundIndex
        ? 31 * derivation.fingerprint() + reset
        : derivation.fingerprint();
  }

  private @Nullable Long storedFingerprint(int source, int table) {
    return storedDerived(source).fingerprints().get(nameOf(table));
  }

  private TableFormat.Derived storedDerived(int table) {
    TableFormat stored = states.get(table).stored();
    return stored == null ? TableFormat.Derived.NONE : stored.derived();
  }

  private boolean isUnchanged(int table, TableFormat stored) {
    return TableUpgrade.isUnchanged(stored, catalog.get(table).table(), serializers.config());
  }

  private TableStates statesOfOther(Table<?, ?> table, Predicate<TableFormat> keeps)
      throws Exception {
    Serializers own =
        new Serializers(
            new Definition(definition.name(), List.of(table), List.of(), definition.settings()),
            serializers.config());
    return new TableStates(scope::state, own, 0, own.catalog().get(0), true, keeps);
  }

  private String nameOf(int table) {
    return catalog.get(table).table().name();
  }
}
