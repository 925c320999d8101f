package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.BTree;
import io.flinktsp.internal.store.BorrowedRows;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.Spiller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The single rows that are borrowed from one partition. Only those are ever asked for, since the
 * transactions that use this have declared nothing else.
 *
 * <p>Rows come and go between waves, in all versions at once. The writes of a version are pointers
 * into what each loan has held, so that one which is rolled back needs no undoing.
 */
final class BorrowedRowsOfPartition implements OrderedRows {
  private final BorrowedRows borrowed;
  private final Map<KeyBytes, Loan> loans;

  /** By key, the last {@link Write}, which may be of a loan that has ended. */
  private final OrderedRows writes;

  /** Workers lock it to add a value. */
  private static final class Loan {
    final Excerpt.Row first;
    final boolean changed;
    final List<Object> held = new ArrayList<>(1);

    Loan(Excerpt.Row first, boolean changed) {
      this.first = first;
      this.changed = changed;
    }
  }

  /** The value is null for a deletion, and a {@link Spiller} holds any other. */
  private record Write(Loan loan, Excerpt.Row row) {}

  BorrowedRowsOfPartition(BorrowedRows borrowed) {
    this(borrowed, new HashMap<>(), BTree.onHeap());
  }

  private BorrowedRowsOfPartition(
      BorrowedRows borrowed, Map<KeyBytes, Loan> loans, OrderedRows writes) {
    this.borrowed = borrowed;
    this.loans = loans;
    this.writes = writes;
  }

  /** Begins the loan of a row, which is null if it is missing. */
  void enter(byte[] key, Excerpt.@Nullable Row row, boolean changed) {
    loans.put(
        new KeyBytes(key),
        new Loan(row == null ? new Excerpt.Row(Excerpt.NO_KEY, null, 0) : row, changed));
  }

  boolean isChanged(byte[] key) {
    Loan loan = loanOf(key);
    return loan.changed || lastWrite(key, loan) != null;
  }

  /** Ends the loan of a row, and returns what that has become. */
  Excerpt remove(byte[] key) {
    Excerpt.Row last = current(key);
    Excerpt left = new Excerpt();
    left.add(new Excerpt.Row(Excerpt.NO_KEY, last.peek(), last.bytes()));
    Loan loan = requireNonNull(loans.remove(new KeyBytes(key)));
    Spiller.release(loan.first.value());
    loan.held.forEach(Spiller::release);
    return left;
  }

  @Override
  public @Nullable Object get(byte[] key) {
    return current(key).peek();
  }

  @Override
  public OrderedRows with(byte[] key, @Nullable Object value, int bytes) {
    Loan loan = loanOf(key);
    Object held = value == null ? null : borrowed.hold(value);
    if (held != null && held != value) {
      synchronized (loan) {
        loan.held.add(held);
      }
    }
    return new BorrowedRowsOfPartition(
        borrowed, loans, writes.with(key, new Write(loan, new Excerpt.Row(key, held, bytes)), 0));
  }

  @Override
  public RowCursor cursor(KeyRange range, boolean descending) {
    throw new IllegalStateException("A range needs its whole partition");
  }

  private Excerpt.Row current(byte[] key) {
    Loan loan = loanOf(key);
    Write write = lastWrite(key, loan);
    return write == null ? loan.first : write.row;
  }

  private @Nullable Write lastWrite(byte[] key, Loan loan) {
    return writes.get(key) instanceof Write write && write.loan == loan ? write : null;
  }

  private Loan loanOf(byte[] key) {
    return requireNonNull(loans.get(new KeyBytes(key)), "A row was used that is not borrowed");
  }
}
