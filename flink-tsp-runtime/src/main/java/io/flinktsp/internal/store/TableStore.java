package io.flinktsp.internal.store;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.key.RowKey;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one table that a shard has at hand, each in a slot that stays put until {@link
 * #trim}.
 *
 * <p>Workers read and write values while a wave runs, and the schedule orders their calls on each
 * slot. All else belongs to the task thread, between waves.
 */
public abstract sealed class TableStore implements AutoCloseable
    permits ResidentTable, CachedTable {
  private static final int FIRST_CAPACITY = 512;

  private final BorrowedRows guests;
  private Rows rows;
  private final SlotIndex index = new SlotIndex();

  /** The slots from this one on are reserved, and have yet to be loaded. */
  private int loaded;

  private @Nullable Predicate<Object> expiry;
  private long lookups;
  private long misses;

  TableStore(boolean packed) {
    guests = new BorrowedRows(packed);
    rows = new Rows(packed, FIRST_CAPACITY);
  }

  /** Returns the slot of a row, which is loaded first if need be. A missing row has a slot too. */
  public final int slot(long code, @Nullable Object body) throws Exception {
    int slot = reserve(code, body, SlotIndex.NONE);
    loadReserved(1);
    return slot;
  }

  /** Returns what may well be a row's slot. Any thread may call this at any time. */
  public final int guess(long code) {
    return index.guess(code);
  }

  /**
   * Returns the slot of a row, which cannot be used until {@link #loadReserved}. In a tight loop
   * with guesses made beforehand, no call waits for the memory that the last one has asked for.
   */
  public final int reserve(long code, @Nullable Object body, int guess) {
    int slot =
        guess >= 0 && guess < rows.size() && rows.hasKey(guess, code, body)
            ? guess
            : findOrAdd(code, body);
    rows.mark(slot, Rows.USED);
    return slot;
  }

  /**
   * Loads, in one batch, the rows that were reserved and not at hand. The caller has counted the
   * reservations, since each write to this object would stall a thread that is guessing.
   */
  public final void loadReserved(int reservations) throws Exception {
    lookups += reservations;
    if (loaded < rows.size()) {
      load(loaded, rows.size());
      loaded = rows.size();
    }
  }

  /** Returns the committed value, which nobody may change, or null if the row is missing. */
  public final @Nullable Object value(int slot) {
    return slot < 0 ? guests.rows().value(~slot) : rows.value(slot);
  }

  /** Commits a value, or with null a deletion. */
  public final void write(int slot, @Nullable Object value) {
    if (slot < 0) {
      guests.rows().set(~slot, value);
    } else {
      rows.set(slot, value);
    }
  }

  /** Tells whether the values are {@code Long}s, which are held as primitives. */
  public final boolean isPacked() {
    return rows.isPacked();
  }

  /** Tells whether the row exists and is packed, so that {@link #number} gives its value. */
  public final boolean hasNumber(int slot) {
    return slot < 0 ? guests.rows().hasNumber(~slot) : rows.hasNumber(slot);
  }

  public final long number(int slot) {
    return slot < 0 ? guests.rows().number(~slot) : rows.number(slot);
  }

  /** Commits a {@code Long} without a box. */
  public final void writeNumber(int slot, long number) {
    if (slot < 0) {
      guests.rows().setNumber(~slot, number);
    } else {
      rows.setNumber(slot, number);
    }
  }

  public final BorrowedRows guests() {
    return guests;
  }

  public final long hits() {
    return Math.max(0, lookups - misses);
  }

  /** Returns how many rows had no slot when they were needed. */
  public final long misses() {
    return misses;
  }

  /** Lets {@link #trim} delete, sooner or later, the rows whose values nobody can need any more. */
  public final void expire(Predicate<Object> isExpired) {
    expiry = isExpired;
  }

  /** Lets so many seats share the loading of a large batch, if the store allows it. */
  public void shareLoads(Coprocessor coprocessor, int seats) {}

  /** Brings the store up to date. */
  public abstract void save() throws Exception;

  /** Shows the visitor each row that exists, in no order, until it says to stop. */
  public abstract void scan(Visitor visitor) throws Exception;

  /** Gives up slots if there are too many. All slot numbers are void afterwards. */
  public abstract void trim() throws Exception;

  @Override
  public void close() {}

  final boolean canExpire() {
    return expiry != null;
  }

  final boolean isExpired(@Nullable Object value) {
    return expiry != null && value != null && expiry.test(value);
  }

  /** Gives a range of new slots their stored values, and leaves them clean. */
  abstract void load(int from, int to) throws Exception;

  final Rows rows() {
    return rows;
  }

  /** Tells whether the slot was written since this was last asked. */
  final boolean takeDirty(int slot) {
    return rows.take(slot, Rows.DIRTY);
  }

  /** Tells whether the slot was looked up since this was last asked. */
  final boolean takeUsed(int slot) {
    return rows.take(slot, Rows.USED);
  }

  /** Drops the slots that fail the test, which sees each once and in order. */
  final void retain(IntPredicate keep) {
    Rows kept = new Rows(rows.isPacked(), rows.size());
    for (int slot = 0; slot < rows.size(); slot++) {
      if (keep.test(slot)) {
        kept.add(rows, slot);
      }
    }
    rows = kept;
    loaded = rows.size();
    index.rebuild(rows);
  }

  final int find(long code, @Nullable Object body) {
    return index.find(rows, code, body);
  }

  private int findOrAdd(long code, @Nullable Object body) {
    int slot = find(code, body);
    if (slot == SlotIndex.NONE) {
      misses++;
      slot = rows.add(code, body);
      index.enterLast(rows);
    }
    return slot;
  }

  /** Looks at a table's rows. */
  @FunctionalInterface
  public interface Visitor {
    /** Takes a committed value, which nobody may change, and tells whether to go on. */
    boolean visit(RowKey key, Object value) throws Exception;
  }
}
