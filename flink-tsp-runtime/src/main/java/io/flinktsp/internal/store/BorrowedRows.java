package io.flinktsp.internal.store;

/**
 * The values of rows that belong to other shards. They have negative slots, are never stored, and
 * follow the threading rules of their {@link TableStore}.
 */
public final class BorrowedRows {
  private Rows rows;

  BorrowedRows(boolean packed) {
    rows = new Rows(packed, 0);
  }

  /** Returns the slot of a row that is missing so far. It lasts until {@link #clear}. */
  public int add() {
    return ~rows.add(0, null);
  }

  /** Takes the slot's value for the one that its owner has. */
  public void setUnchanged(int slot) {
    rows.take(~slot, Rows.DIRTY);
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
