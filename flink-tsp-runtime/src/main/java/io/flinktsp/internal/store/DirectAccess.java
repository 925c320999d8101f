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
    if (table.isOrdered()) {
      set(table.bytesOf(key), held, table.sizeOf(table.valueIn(held)));
    } else {
      store.write(slotOf(key), held);
    }
  }

  /** Removes a row of an ordered table. */
  public void remove(RowKey key) throws Exception {
    set(table.bytesOf(key), null, 0);
  }

  /** See {@link TableStore#trim}. */
  public void trim() throws Exception {
    store.trim();
  }

  public OrderedRows partition(RowKey partition) throws Exception {
    return store.partition(store.slot(partition.code(), partition.body()));
  }

  /** Sets, or with null removes, a row of an ordered table. Takes the size of its value. */
  public void set(byte[] key, @Nullable Object held, int bytes) throws Exception {
    RowKey partition = table.components().partitionOfKey(key);
    int slot = store.slot(partition.code(), partition.body());
    store.writePartition(slot, store.partition(slot).with(key, held, bytes), 1);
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
   * to. The parts of a counter are summed.
   */
  public void restore(RowKey key, Object held) throws Exception {
    if (table.table().isCounter()) {
      store.add(slotOf(key), held);
    } else if (!add(key, held)) {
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
