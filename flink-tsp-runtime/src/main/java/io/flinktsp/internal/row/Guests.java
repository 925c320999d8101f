package io.flinktsp.internal.row;

import org.jspecify.annotations.Nullable;

/**
 * The values of rows that belong to other shards. They have negative slots, are never stored, and
 * follow the threading rules of their {@link RowCache}.
 */
public final class Guests {
  private Rows rows;

  Guests(boolean packed) {
    rows = new Rows(packed, 0);
  }

  /** Returns a slot that holds the value until {@link #clear}. */
  public int add(@Nullable Object value, boolean isChanged) {
    int slot = rows.add(0, null);
    rows.set(slot, value);
    if (!isChanged) {
      rows.take(slot, Rows.DIRTY);
    }
    return ~slot;
  }

  public boolean isChanged(int slot) {
    return rows.has(~slot, Rows.DIRTY);
  }

  public void clear() {
    rows = new Rows(rows.isPacked(), rows.size() + rows.size() / 8);
  }

  /** Returns the values, each at the complement of its slot. */
  Rows rows() {
    return rows;
  }
}
