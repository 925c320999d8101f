package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a transaction that declares nothing finds its rows if there are several shards. */
public interface RowFinder {
  /**
   * Returns the slot of a row or a partition, or throws an {@link AccessError} if it has yet to
   * come.
   */
  int slotOf(int table, RowKey key) throws Exception;

  /** Returns what the slots hold that stand for other shards' rows or partitions of a table. */
  Map<RowKey, @Nullable Object> fetched(int table);

  /** Returns all of a table's rows on each other shard, as they were before the transaction. */
  List<OrderedRows> elsewhere(int table);
}
