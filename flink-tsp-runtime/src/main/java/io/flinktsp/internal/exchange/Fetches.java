package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BTree;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.TableStore;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/** The owner's side of what a borrower asks for, or writes, by key. It keeps no state. */
final class Fetches {
  private final Catalog catalog;
  private final TableStore[] tables;
  private final long batchBytes;

  Fetches(Catalog catalog, TableStore[] tables, long batchBytes) {
    this.catalog = catalog;
    this.tables = tables;
    this.batchBytes = batchBytes;
  }

  Excerpt answer(LoopMessage.Wanted wanted) throws Exception {
    TableStore store = tables[wanted.table()];
    RowKey key = wanted.key();
    if (key == null) {
      return excerptOf(firstRows(wanted), wanted);
    }
    int slot = store.slot(key.code(), key.body());
    if (store.isOrdered()) {
      return excerptOf(store.partition(slot), wanted);
    }
    Excerpt row = Excerpt.of(store.value(slot));
    if (catalog.get(wanted.table()).table().isCounter()) {
      store.write(slot, null); // The part joins that of the asker.
    }
    return row;
  }

  void apply(LoopMessage.Written written) throws Exception {
    TableStore store = tables[written.table()];
    written.rows().writeTo(store, store.slot(written.key().code(), written.key().body()));
  }

  private Excerpt excerptOf(OrderedRows rows, LoopMessage.Wanted wanted) {
    Excerpt excerpt = new Excerpt();
    excerpt.add(rows, wanted.range(), wanted.descending(), wanted.count(), batchBytes);
    return excerpt;
  }

  /** Looks at every row of a plain table, or every partition of an ordered one. */
  private OrderedRows firstRows(LoopMessage.Wanted wanted) throws Exception {
    BoundTable table = catalog.get(wanted.table());
    Comparator<byte[]> order = KeyRange::compare;
    NavigableMap<byte[], Object> first =
        new TreeMap<>(wanted.descending() ? order.reversed() : order);
    BiPredicate<byte[], Object> isAmongFirst =
        (key, held) -> {
          first.put(key, held);
          return first.size() <= wanted.count() || first.pollLastEntry().getKey() != key;
        };
    tables[wanted.table()].scan(
        (key, held) -> {
          if (held instanceof OrderedRows partition) {
            RowCursor rows = partition.cursor(wanted.range(), wanted.descending());
            boolean more = rows.next();
            while (more) {
              more = isAmongFirst.test(rows.key(), rows.value()) && rows.next();
            }
          } else if (wanted.range().contains(table.bytesOf(key))) {
            boolean unused = isAmongFirst.test(table.bytesOf(key), held);
          }
          return true;
        });
    OrderedRows rows = BTree.onHeap();
    for (Map.Entry<byte[], Object> row : first.entrySet()) {
      rows = rows.with(row.getKey(), row.getValue(), table.sizeOf(table.valueIn(row.getValue())));
    }
    return rows;
  }
}
