package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;

/** Puts rows into a cache at a restore, while no transaction runs. */
public final class RestoredRows implements RowSink {
  private static final int ROWS_PER_TRIM = 1024;

  private final BoundTable table;
  private final TableStore cache;
  private long count;

  public RestoredRows(BoundTable table, TableStore cache) {
    this.table = table;
    this.cache = cache;
  }

  /** Throws if the row is there already: only the user knows what two balances come to. */
  @Override
  public void accept(RowKey key, Object value) throws Exception {
    RowKey stored = table.storedKeyOf(key);
    int slot = cache.slot(stored.code(), stored.body());
    Object held = cache.value(slot);
    if ((table.isWhole() ? SortedRows.in(held).get(key) : held) != null) {
      throw new IllegalStateException(
          ("The restored state has two rows with the %s, which were stored as different keys. Read both with"
                  + " Savepoint.read, and rewrite the savepoint with one row in their place.")
              .formatted(table.describe(key)));
    }
    cache.write(slot, table.isWhole() ? SortedRows.in(held).with(key, value) : value);
    if (++count % ROWS_PER_TRIM == 0) {
      cache.trim();
    }
  }
}
