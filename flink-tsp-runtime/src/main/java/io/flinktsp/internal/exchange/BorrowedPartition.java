package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.BTree;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.Spiller;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A partition that another shard has lent: the writes that were made here, above the rows that have
 * been fetched. Asking for any other row throws {@link MissingRows}.
 */
record BorrowedPartition(FetchedRows lent, OrderedRows writes) implements OrderedRows {
  /** Stands among the writes for a row that was deleted. */
  private static final Object DELETED = new Object();

  BorrowedPartition(FetchedRows lent) {
    this(lent, BTree.onHeap());
  }

  @Override
  public @Nullable Object get(byte[] key) {
    Object written = writes.get(key);
    Object held = written == null ? lent.get(key) : written;
    return held == null || held == DELETED ? null : Spiller.peek(held);
  }

  @Override
  public OrderedRows with(byte[] key, @Nullable Object value, int bytes) {
    return new BorrowedPartition(
        lent, writes.with(key, value == null ? DELETED : lent.hold(value), bytes));
  }

  @Override
  public RowCursor cursor(KeyRange range, boolean descending) {
    return new Merge(range, descending);
  }

  /**
   * Passes on the first parts of what goes back to the owner, returns the last, and ends the loan.
   */
  Excerpt giveBack(long partBytes, Consumer<Excerpt> firstParts) {
    Excerpt part = new Excerpt();
    for (RowCursor rows = writes.cursor(KeyRange.ALL, false); rows.next(); ) {
      if (part.bytes() > partBytes) {
        firstParts.accept(part);
        part = new Excerpt();
      }
      part.add(
          new Excerpt.Row(
              rows.key(),
              rows.value() == DELETED ? null : Spiller.peek(rows.value()),
              rows.bytes()));
    }
    lent.release();
    return part;
  }

  private final class Merge implements RowCursor {
    private final boolean descending;
    private final RowCursor own;
    private boolean hasOwn;
    private KeyRange left;
    private Excerpt.@Nullable Row row;

    Merge(KeyRange range, boolean descending) {
      this.descending = descending;
      left = range;
      own = writes.cursor(range, descending);
      hasOwn = own.next();
    }

    @Override
    public boolean next() {
      do {
        row = lent.first(hasOwn ? beforeOwn() : left, descending);
        if (row == null && hasOwn) {
          row = new Excerpt.Row(own.key(), own.value(), own.bytes());
          hasOwn = own.next();
        }
        if (row == null) {
          return false;
        }
        left = left.beyond(KeyRange.only(row.key()), descending);
      } while (row.value() == DELETED);
      return true;
    }

    @Override
    public byte[] key() {
      return requireNonNull(row).key();
    }

    @Override
    public Object value() {
      return Spiller.peek(requireNonNull(requireNonNull(row).value()));
    }

    @Override
    public int bytes() {
      return requireNonNull(row).bytes();
    }

    private KeyRange beforeOwn() {
      return descending ? left.startingAt(KeyRange.only(own.key()).to()) : left.endingAt(own.key());
    }
  }
}
