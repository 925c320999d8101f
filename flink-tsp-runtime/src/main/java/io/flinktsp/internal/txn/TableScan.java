package io.flinktsp.internal.txn;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.AccessError;
import io.flinktsp.internal.store.BTree;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.RowFinder;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a range that lies in no one partition, by a look at every row of a plain table or every
 * partition of an ordered one. Only a transaction that runs alone can do that.
 */
final class TableScan {
  private final AccessSet set;
  private final PartitionAccess partitions;
  private final int table;
  private final BoundTable bound;
  private final KeyRange range;
  private final boolean descending;

  /** One more than the transaction may have is enough to fail it. */
  private final long most;

  /** The first rows so far, in the order of the walk. */
  private final NavigableMap<byte[], Object> found;

  TableScan(
      AccessSet set,
      PartitionAccess partitions,
      int table,
      KeyRange range,
      boolean descending,
      long limit) {
    this.set = set;
    this.partitions = partitions;
    this.table = table;
    this.range = range;
    this.descending = descending;
    bound = set.catalog.get(table);
    most = Math.min(limit, set.allowance.rowsLeft() + 1);
    Comparator<byte[]> order = KeyRange::compare;
    found = new TreeMap<>(descending ? order.reversed() : order);
  }

  /** Returns the rows as the transaction sees them now. */
  OrderedRows run() {
    for (int member = 0; member < set.size(); member++) {
      if (set.tableIndex(member) == table && set.writes.isWritten(member)) {
        take(set.key(member), set.writes.value(member));
      }
    }
    try {
      set.storeOfTable(table).scan(this::visit);
    } catch (Exception e) {
      throw set.decision.interrupt(new AccessError(e));
    }
    RowFinder finder = set.finder();
    if (finder != null) {
      takeFromOtherShards(finder);
    }
    OrderedRows rows = BTree.onHeap();
    for (Map.Entry<byte[], Object> row : found.entrySet()) {
      set.allowance.takeRow(bound);
      rows = rows.with(row.getKey(), row.getValue(), 0);
    }
    return rows;
  }

  private void takeFromOtherShards(RowFinder finder) {
    Map<RowKey, @Nullable Object> fetched = finder.fetched(table);
    fetched.forEach(this::visit);
    for (OrderedRows shard : finder.elsewhere(table)) {
      RowCursor rows = shard.cursor(range, descending);
      Object value = partitions.nextValue(rows, bound);
      while (value != null
          && (fetched.containsKey(bound.slotKeyOf(bound.rowKeyOfBytes(rows.key())))
              || offer(rows.key(), value))) {
        value = partitions.nextValue(rows, bound);
      }
    }
  }

  private boolean visit(RowKey key, @Nullable Object held) {
    int member = set.find(table, key.code(), key.body());
    if (member == AccessSet.NONE || !set.writes.isWritten(member)) {
      take(key, held);
    }
    return found.size() <= set.allowance.rowsLeft();
  }

  private void take(RowKey key, @Nullable Object held) {
    if (held instanceof OrderedRows partition) {
      RowCursor rows = partition.cursor(range, descending);
      Object value = partitions.nextValue(rows, bound);
      while (value != null && offer(rows.key(), value)) {
        value = partitions.nextValue(rows, bound);
      }
      return;
    }
    Object value = bound.valueAt(held, set.timestamp());
    byte[] row = bound.bytesOf(key);
    if (value != null && range.contains(row)) {
      offer(row, value);
    }
  }

  /** Tells whether the row is among the first so far. */
  private boolean offer(byte[] key, Object value) {
    found.put(key, value);
    return found.size() <= most || found.pollLastEntry().getKey() != key;
  }
}
