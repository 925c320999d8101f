package io.flinktsp.internal.row;

import java.util.Arrays;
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
public abstract sealed class RowCache implements AutoCloseable
    permits ResidentCache, WriteBackCache {
  private static final int MIN_INDEX_SIZE = 1024;

  private static final byte DIRTY = 1;
  private static final byte USED = 2;

  private final Guests guests;
  private Rows rows;
  private byte[] flags = new byte[MIN_INDEX_SIZE / 2];

  /** Open addressing, at most half full. Holds slot + 1, so that 0 is free. */
  private int[] index = new int[MIN_INDEX_SIZE];

  private @Nullable Predicate<Object> expiry;
  private long lookups;
  private long misses;

  RowCache(boolean packed) {
    guests = new Guests(packed);
    rows = new Rows(packed, MIN_INDEX_SIZE / 2);
  }

  /** Returns the slot of a row, which is loaded first if need be. A missing row has a slot too. */
  public final int slot(long code, @Nullable Object body) throws Exception {
    lookups++;
    int slot = find(code, body);
    if (slot < 0) {
      misses++;
      slot = add(code, body);
      rows.set(slot, load(code, body));
    }
    flags[slot] |= USED;
    return slot;
  }

  /** Returns the committed value, which nobody may change, or null if the row is missing. */
  public final @Nullable Object value(int slot) {
    return slot < 0 ? guests.rows().value(~slot) : rows.value(slot);
  }

  /** Commits a value, or with null a deletion. */
  public final void write(int slot, @Nullable Object value) {
    if (slot < 0) {
      guests.rows().set(~slot, value);
      guests.markChanged(slot);
    } else {
      rows.set(slot, value);
      flags[slot] |= DIRTY;
    }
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
      guests.markChanged(slot);
    } else {
      rows.setNumber(slot, number);
      flags[slot] |= DIRTY;
    }
  }

  public final Guests guests() {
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

  abstract @Nullable Object load(long code, @Nullable Object body) throws Exception;

  final Rows rows() {
    return rows;
  }

  /** Tells whether the slot was written since this was last asked. */
  final boolean takeDirty(int slot) {
    return take(slot, DIRTY);
  }

  /** Tells whether the slot was looked up since this was last asked. */
  final boolean takeUsed(int slot) {
    return take(slot, USED);
  }

  /** Drops the slots that fail the test, which sees each once and in order. */
  final void retain(IntPredicate keep) {
    Rows kept = new Rows(rows.isPacked(), rows.size());
    for (int slot = 0; slot < rows.size(); slot++) {
      if (keep.test(slot)) {
        flags[kept.add(rows, slot)] = flags[slot];
      }
    }
    rows = kept;
    reindex(index.length);
  }

  private boolean take(int slot, byte flag) {
    boolean wasSet = (flags[slot] & flag) != 0;
    flags[slot] &= (byte) ~flag;
    return wasSet;
  }

  final int find(long code, @Nullable Object body) {
    int[] index = this.index;
    for (int at = start(code, index); ; at = (at + 1) & (index.length - 1)) {
      int slot = index[at] - 1;
      if (slot < 0 || rows.hasKey(slot, code, body)) {
        return slot;
      }
    }
  }

  private int add(long code, @Nullable Object body) {
    int slot = rows.add(code, body);
    if (slot == flags.length) {
      flags = Arrays.copyOf(flags, 2 * slot);
      reindex(4 * slot);
    } else {
      enter(slot);
    }
    flags[slot] = 0;
    return slot;
  }

  private void reindex(int size) {
    index = new int[size];
    for (int slot = 0; slot < rows.size(); slot++) {
      enter(slot);
    }
  }

  private void enter(int slot) {
    int at = start(rows.code(slot), index);
    while (index[at] != 0) {
      at = (at + 1) & (index.length - 1);
    }
    index[at] = slot + 1;
  }

  private static int start(long code, int[] index) {
    return RowKey.hash(code) >>> (Integer.numberOfLeadingZeros(index.length) + 1);
  }

  /** Looks at a table's rows. */
  @FunctionalInterface
  public interface Visitor {
    /** Takes a committed value, which nobody may change, and tells whether to go on. */
    boolean visit(RowKey key, Object value) throws Exception;
  }
}
