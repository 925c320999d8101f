package io.flinktsp.internal.store;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The hidden tables that follow from one of the user's, with the serializers of one thread. */
public record DerivedTables(
    List<BoundIndex> indexes, @Nullable RowHistory history, @Nullable Deadlines deadlines) {
  /**
   * Returns null if the table has none, or if they are not among the tables, as they are not
   * outside a job.
   */
  static @Nullable DerivedTables of(BoundTable rows, List<BoundTable> tables) {
    Table<?, Object> table = rows.table();
    List<String> names = tables.stream().map(bound -> bound.table().name()).toList();
    List<BoundIndex> indexes = new ArrayList<>();
    for (Index<Object> index : table.indexes()) {
      int at = names.indexOf(HiddenTables.indexName(table, index));
      if (at >= 0) {
        indexes.add(new BoundIndex(index, rows, tables.get(at), at));
      }
    }
    int history = table.history().isEmpty() ? -1 : names.indexOf(HiddenTables.historyName(table));
    int deadlines =
        table.expiryAction().isEmpty() ? -1 : names.indexOf(HiddenTables.expiryName(table.name()));
    return indexes.isEmpty() && history < 0 && deadlines < 0
        ? null
        : new DerivedTables(
            indexes,
            history < 0 ? null : new RowHistory(rows, tables.get(history), history),
            deadlines < 0 ? null : new Deadlines(rows, tables.get(deadlines), deadlines));
  }

  /** Returns those that can be built anew from the rows. */
  public List<Derivation> derivations() {
    List<Derivation> all = new ArrayList<>(indexes);
    if (deadlines != null) {
      all.add(deadlines);
    }
    return all;
  }
}
