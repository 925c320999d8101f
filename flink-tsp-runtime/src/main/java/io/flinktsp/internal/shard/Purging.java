package io.flinktsp.internal.shard;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Receipts;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.DerivedTables;
import io.flinktsp.internal.store.Expiring;
import io.flinktsp.internal.store.RowHistory;
import io.flinktsp.internal.store.TableStore;
import java.util.BitSet;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** Tells each table which of its rows nobody can need any more. */
final class Purging {
  private Purging() {}

  /** No transaction and no read that is still to run is earlier than the last one released. */
  static void start(Definition definition, Catalog catalog, TableStore[] tables, Backlog backlog) {
    // The timers that a drain fires must take nothing away from a job that goes on from there.
    LongSupplier now = () -> Math.min(backlog.lastReleased(), backlog.latest());
    for (int input = 0; input < definition.functions().size(); input++) {
      Receipts receipts = Receipts.of(definition, input);
      if (receipts != null) {
        tables[receipts.table()].expire(row -> receipts.isExpired(row, now.getAsLong()));
      }
    }
    BitSet withHistory = new BitSet();
    for (int table = 0; table < tables.length; table++) {
      DerivedTables derived = catalog.derivedFrom(table);
      RowHistory history = derived == null ? null : derived.history();
      if (history != null) {
        withHistory.set(table);
        withHistory.set(history.table());
        keepHistory(
            catalog.get(table),
            tables[table],
            tables[history.table()],
            history.retentionMillis(),
            now);
      } else if (!withHistory.get(table) && catalog.get(table).table().expiry().isPresent()) {
        tables[table].expire(row -> ((Expiring) row).isExpiredAt(now.getAsLong()));
      }
    }
  }

  private static void keepHistory(
      BoundTable table, TableStore rows, TableStore log, long retention, LongSupplier now) {
    Predicate<Object> isBeyondRetention =
        row -> ((Expiring) row).isExpiredAt(Timestamps.minus(now.getAsLong(), retention));
    log.expire(isBeyondRetention);
    log.sweepOncePer(() -> Math.floorDiv(now.getAsLong(), retention));
    if (table.table().expiry().isPresent()) {
      rows.expire(isBeyondRetention);
    }
  }
}
