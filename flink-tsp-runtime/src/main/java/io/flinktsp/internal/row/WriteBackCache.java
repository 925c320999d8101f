package io.flinktsp.internal.row;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** A bounded cache in front of a store that keeps each row apart, as RocksDB does. */
public final class WriteBackCache extends RowCache {
  private final RowStore store;
  private final int capacity;

  /** The cache may exceed its capacity by the rows of one wave. */
  public WriteBackCache(boolean packed, RowStore store, int capacity) {
    super(packed);
    this.store = store;
    this.capacity = capacity;
  }

  @Override
  public void save() throws Exception {
    Rows rows = rows();
    for (int slot = 0; slot < rows.size(); slot++) {
      if (takeDirty(slot)) {
        store.write(rows.key(slot), rows.value(slot));
      }
    }
  }

  /**
   * Keeps the rows that were used since the last trim, up to half the capacity. Rows that stay keep
   * their order, so those that are always in use gather at the front and are never dropped.
   */
  @Override
  public void trim() throws Exception {
    Rows rows = rows();
    if (rows.size() <= capacity) {
      return;
    }
    BitSet kept = new BitSet(rows.size());
    int room = capacity / 2;
    for (int slot = 0; slot < rows.size(); slot++) {
      if (takeUsed(slot) && room > 0) {
        kept.set(slot);
        room--;
      } else if (takeDirty(slot)) {
        store.write(rows.key(slot), rows.value(slot));
      }
    }
    retain(kept::get);
  }

  @Override
  @Nullable Object load(long code, @Nullable Object body) throws Exception {
    return store.read(new RowKey(code, body));
  }
}
