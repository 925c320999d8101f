package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.store.Spiller;
import io.flinktsp.internal.store.TableStore;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way to a home, and rows on their way back to their owner, in flat columns.
 *
 * <p>A <i>loan</i> is for so many of the receiver's next transactions that declare the row. Its
 * <i>ticket</i> is what the owner knows the row by. A <i>return</i> has no uses left, and no key
 * but its table. A large return of a partition comes in parts.
 */
public final class LoanBatch implements LoopMessage {
  // The forms of a value.
  public static final int UNCHANGED = 0;
  public static final int MISSING = 1;
  public static final int NUMBER = 2;
  public static final int OBJECT = 3;

  /** Stands for the uses of a part of a return that others follow. */
  static final int PART = -1;

  /** A key that is declared for writing stands for a row that its borrower has changed. */
  private final DeclaredKeys keys;

  private final Flat flat;

  /** What the values that were added take on the heap. */
  private long bytes;

  LoanBatch(int capacity) {
    this(
        new DeclaredKeys(capacity),
        new Flat(
            new int[capacity],
            new int[capacity],
            new int[capacity],
            new long[capacity],
            new Object[capacity]));
  }

  public LoanBatch(DeclaredKeys keys, Flat flat) {
    this.keys = keys;
    this.flat = flat;
  }

  public int size() {
    return keys.size();
  }

  public DeclaredKeys keys() {
    return keys;
  }

  /** Returns the arrays themselves, to be read in bulk. They may be longer than the batch. */
  public Flat flat() {
    return flat;
  }

  boolean isFull() {
    return size() == flat.tickets.length;
  }

  long bytes() {
    return bytes;
  }

  /**
   * Has the values of a batch that has just arrived wait within the budget. Any thread may call
   * this.
   */
  public void hold(TableStore[] tables) {
    for (int row = 0; row < size(); row++) {
      Object value = flat.objects[row];
      if (value instanceof Excerpt excerpt) {
        excerpt.hold(tables[keys.table(row)]);
      } else if (value != null) {
        flat.objects[row] = tables[keys.table(row)].borrowed().hold(value);
      }
    }
  }

  int ticket(int row) {
    return flat.tickets[row];
  }

  /** Returns how many transactions a row is lent for, or less than 1 if it is returned. */
  public int uses(int row) {
    return flat.uses[row];
  }

  /** Adds a loan of an own row. */
  void lend(
      int table,
      long code,
      @Nullable Object body,
      int ticket,
      int uses,
      TableStore store,
      int slot) {
    setValue(store, slot);
    add(table, code, body, false, ticket, uses);
  }

  /** Moves a borrowed row out of its slot, as it is held there. */
  void carry(
      int table,
      long code,
      @Nullable Object body,
      int ticket,
      int uses,
      TableStore store,
      int slot) {
    boolean changed = store.borrowed().isChanged(slot);
    if (store.hasNumber(slot)) {
      setValue(store, slot);
    } else {
      setObject(store.borrowed().remove(slot));
    }
    add(table, code, body, changed, ticket, uses);
  }

  /** Adds the return of a borrowed row, with its value only if that has changed. */
  void giveBack(int table, int ticket, TableStore store, int slot) {
    boolean changed = store.borrowed().isChanged(slot);
    if (changed) {
      setValue(store, slot);
    }
    if (!store.isPacked()) {
      Spiller.release(store.borrowed().remove(slot));
    }
    add(table, 0, null, changed, ticket, 0);
  }

  /** Adds the loan of a partition, or with no uses its return. */
  void add(int table, RowKey key, int ticket, int uses, Excerpt rows) {
    setObject(rows);
    bytes += rows.bytes();
    add(table, key.code(), key.body(), uses <= 0, ticket, uses);
  }

  /**
   * Returns what the loan or return of a partition has of its rows, if it has come as an excerpt.
   */
  @Nullable Excerpt excerpt(int row) {
    return flat.objects[row] instanceof Excerpt excerpt ? excerpt : null;
  }

  /** Adds a row of another batch. */
  void add(LoanBatch from, int row) {
    int at = size();
    flat.forms[at] = from.flat.forms[row];
    flat.numbers[at] = from.flat.numbers[row];
    flat.objects[at] = from.flat.objects[row];
    flat.tickets[at] = from.ticket(row);
    flat.uses[at] = from.uses(row);
    keys.add(from.keys, row);
  }

  /** Puts a row's value in a slot, unless it is a return that has not changed. */
  void unpack(int row, TableStore store, int slot) {
    int form = flat.forms[row];
    if (form == NUMBER) {
      store.writeNumber(slot, flat.numbers[row]);
    } else if (form != UNCHANGED) {
      Object held = flat.objects[row];
      store.write(slot, slot < 0 || held == null ? held : Spiller.take(held));
    }
  }

  private void setValue(TableStore store, int slot) {
    int at = size();
    if (store.hasNumber(slot)) {
      flat.forms[at] = NUMBER;
      flat.numbers[at] = store.number(slot);
    } else {
      Object value = store.value(slot);
      setObject(value);
      bytes += value == null ? 0 : store.borrowed().bytesOf(value);
    }
  }

  private void setObject(@Nullable Object value) {
    flat.objects[size()] = value;
    flat.forms[size()] = value == null ? MISSING : OBJECT;
  }

  private void add(
      int table, long code, @Nullable Object body, boolean changed, int ticket, int uses) {
    flat.tickets[size()] = ticket;
    flat.uses[size()] = uses;
    keys.add(table, code, body, changed);
  }

  /** The columns of a batch, beside its keys. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Flat(
      int[] tickets, int[] uses, int[] forms, long[] numbers, @Nullable Object[] objects) {}
}
