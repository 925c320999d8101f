package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sets rows while no transaction runs, and keeps the tables that are derived from them right. That
 * makes no history.
 */
public final class Seeding {
  private final Catalog catalog;
  private final TableStore[] tables;

  public Seeding(Catalog catalog, TableStore[] tables) {
    this.catalog = catalog;
    this.tables = tables;
  }

  /**
   * Throws, and changes nothing, if a unique index has the row's value already as of the timestamp.
   */
  public void put(int table, Object key, Object held, long timestamp) throws Exception {
    RowKey row = catalog.get(table).rowKeyOf(key);
    Object before = access(table).get(row);
    DerivedTables derived = catalog.derivedFrom(table);
    List<Move> moves = new ArrayList<>();
    for (Derivation derivation : derived == null ? List.<Derivation>of() : derived.derivations()) {
      Move move =
          new Move(
              derivation.table(),
              before == null ? null : derivation.entryOf(key, before),
              derivation.entryOf(key, held));
      if (move.to != null && derivation instanceof BoundIndex index && index.index().isUnique()) {
        OrderedRows entries =
            access(move.table)
                .partition(catalog.get(move.table).components().partitionOfKey(move.to.key()));
        index.checkUnique(
            entries.with(move.to.key(), move.to.held(), 0),
            index.keys().withValueOf(move.to.key()),
            timestamp);
      }
      moves.add(move);
    }
    for (Move move : moves) {
      if (move.from != null) {
        access(move.table).set(move.from.key(), null, 0);
      }
      if (move.to != null) {
        access(move.table).set(move.to.key(), move.to.held(), move.to.bytes());
      }
    }
    access(table).put(row, held);
  }

  private DirectAccess access(int table) {
    return new DirectAccess(catalog.get(table), tables[table]);
  }

  private record Move(int table, Derivation.@Nullable Entry from, Derivation.@Nullable Entry to) {}
}
