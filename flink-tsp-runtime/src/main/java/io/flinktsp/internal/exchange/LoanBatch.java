package io.flinktsp.internal.exchange;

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

  /** The length of the longest chain of batches that has led to this one, counting itself. */
  private long hops;

  /** What the values that were added take on the heap. */
  private long bytes;

  LoanBatch(int capacity) {
    this(
        new DeclaredKeys(capacity),
        new Flat(
            new int[capacity],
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

  public long hops() {
    return hops;
  }

  public void setHops(long hops) {
    this.hops = hops;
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
    for (int at = 0; at < size(); at++) {
      Object value = flat.objects[at];
      if (value instanceof Excerpt excerpt) {
        excerpt.hold(tables[keys.table(at)]);
      } else if (value != null) {
        flat.objects[at] = tables[keys.table(at)].borrowed().hold(value);
      }
    }
  }

  /** Returns what the key stands for, as {@link RoundRows} names that. */
  int variant(int at) {
    return flat.variants[at];
  }

  int ticket(int at) {
    return flat.tickets[at];
  }

  /** Returns how many transactions a row is lent for, or less than 1 if it is returned. */
  public int uses(int at) {
    return flat.uses[at];
  }

  /** Adds a loan, which has no value until one is set. */
  LoanBatch addLoan(RoundRows rows, int row, int ticket, int uses) {
    flat.variants[size()] = rows.variant(row);
    return add(rows.table(row), rows.code(row), rows.body(row), ticket, uses);
  }

  /** The same for a return, or a part of one. */
  LoanBatch addReturn(int table, int ticket, boolean isLast) {
    return add(table, 0, null, ticket, isLast ? 0 : PART);
  }

  /** Adds a row of another batch. */
  void add(LoanBatch from, int row) {
    int at = size();
    flat.variants[at] = from.variant(row);
    flat.forms[at] = from.flat.forms[row];
    flat.numbers[at] = from.flat.numbers[row];
    flat.objects[at] = from.flat.objects[row];
    flat.tickets[at] = from.ticket(row);
    flat.uses[at] = from.uses(row);
    keys.add(from.keys, row);
  }

  /** Gives what was added last the value in a slot. */
  void setValue(TableStore store, int slot) {
    if (store.hasNumber(slot)) {
      flat.forms[size() - 1] = NUMBER;
      flat.numbers[size() - 1] = store.number(slot);
    } else {
      Object value = store.value(slot);
      setHeld(value);
      bytes += value == null ? 0 : store.borrowed().bytesOf(value);
    }
  }

  void setExcerpt(Excerpt rows) {
    setHeld(rows);
    bytes += rows.bytes();
  }

  /** Sets a value as it is held, for a batch that stays on its shard. */
  void setHeld(@Nullable Object value) {
    flat.objects[size() - 1] = value;
    flat.forms[size() - 1] = value == null ? MISSING : OBJECT;
  }

  void markChanged() {
    keys.allowWrite(size() - 1);
  }

  boolean isChanged(int at) {
    return keys.isWrite(at);
  }

  /** Returns what a loan or a return has of a partition's rows, if it has come as an excerpt. */
  @Nullable Excerpt excerpt(int at) {
    return flat.objects[at] instanceof Excerpt excerpt ? excerpt : null;
  }

  /** Puts a value in a slot, unless none was set. */
  void unpack(int at, TableStore store, int slot) {
    int form = flat.forms[at];
    if (form == NUMBER) {
      store.writeNumber(slot, flat.numbers[at]);
    } else if (form != UNCHANGED) {
      Object held = flat.objects[at];
      store.write(slot, slot < 0 || held == null ? held : Spiller.take(held));
    }
  }

  private LoanBatch add(int table, long code, @Nullable Object body, int ticket, int uses) {
    flat.tickets[size()] = ticket;
    flat.uses[size()] = uses;
    keys.add(table, code, body, false);
    return this;
  }

  /** The columns of a batch, beside its keys. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Flat(
      int[] variants,
      int[] tickets,
      int[] uses,
      int[] forms,
      long[] numbers,
      @Nullable Object[] objects) {}
}
