package io.flinktsp.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * The values of rows that belong to other shards. They have negative slots, are never stored, and
 * follow the threading rules of their {@link TableStore}.
 */
public final class BorrowedRows {
  private Rows rows;

  /** Null if the rows may take any amount of heap. */
  private @Nullable Spiller spiller;

  private final boolean ordered;

  BorrowedRows(SlotContent content) {
    rows = new Rows(content == SlotContent.NUMBERS, 0);
    ordered = content == SlotContent.PARTITIONS;
  }

  /** Call before any row is borrowed or lent. */
  public void spillBy(Spiller spiller) {
    this.spiller = spiller;
  }

  /** See {@link Spiller#hold}. Takes what is held for one row. Any thread may call this. */
  public Object hold(Object value) {
    return spiller == null ? value : spiller.hold(value);
  }

  /** Returns what one row adds to a message. */
  public long bytesOf(Object value) {
    return spiller == null ? 0 : spiller.bytesOf(value);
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

  /** Empties a slot, and returns its value as a {@link Spiller} holds it. */
  public @Nullable Object remove(int slot) {
    Object held = rows.value(~slot);
    rows.set(~slot, null);
    return held;
  }

  @Nullable Object value(int slot) {
    Object held = rows.value(~slot);
    return held == null ? null : Spiller.peek(held);
  }

  /** A partition spills its rows one by one. */
  void write(int slot, @Nullable Object value) {
    Spiller.release(rows.value(~slot));
    rows.set(~slot, value == null || ordered ? value : hold(value));
  }

  /** Returns the values, each at the complement of its slot. */
  Rows rows() {
    return rows;
  }
}
