package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import org.jspecify.annotations.Nullable;

/** Gets and sets single rows of a table of either kind, while no transaction runs. */
public final class DirectAccess {
  private static final int ROWS_PER_TRIM = 256;

  private final BoundTable table;
  private final TableStore store;
  private long added;

  public DirectAccess(BoundTable table, TableStore store) {
    this.table = table;
    this.store = store;
  }

  /** Returns what is held for a row, or null. */
  public @Nullable Object get(RowKey key) throws Exception {
    int slot = slotOf(key);
    return table.isOrdered() ? store.partition(slot).get(table.bytesOf(key)) : store.value(slot);
  }

  public void put(RowKey key, Object held) throws Exception {
    int slot = slotOf(key);
    if (table.isOrdered()) {
      int bytes = table.sizeOf(held instanceof Expiring row ? row.value() : held);
      store.writePartition(slot, store.partition(slot).with(table.bytesOf(key), held, bytes), 1);
    } else {
      store.write(slot, held);
    }
  }

  /** Puts one of any number of rows, or returns false if there is one with its key. */
  public boolean add(RowKey key, Object held) throws Exception {
    if (get(key) != null) {
      return false;
    }
    put(key, held);
    if (++added % ROWS_PER_TRIM == 0) {
      store.trim();
    }
    return true;
  }

  /**
   * Adds a restored row. Throws if it is there already: only the user knows what two balances come
   * to.
   */
  public void restore(RowKey key, Object held) throws Exception {
    if (!add(key, held)) {
      throw new IllegalStateException(
          ("The restored state has two rows with the %s, which were stored as different keys. Read both with"
                  + " Savepoint.read, and rewrite the savepoint with one row in their place.")
              .formatted(table.describe(key)));
    }
  }

  private int slotOf(RowKey key) throws Exception {
    RowKey slotKey = table.slotKeyOf(key);
    return store.slot(slotKey.code(), slotKey.body());
  }
}
