package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.BTree;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import org.jspecify.annotations.Nullable;

/**
 * A partition that another shard has lent: the writes that were made here, above the rows that have
 * been fetched. Asking for any other row throws {@link MissingRows}.
 */
record BorrowedPartition(FetchedRows lent, OrderedRows writes) implements OrderedRows {
  /** Stands among the writes for a row that was deleted. */
  private static final Object DELETED = new Object();

  static BorrowedPartition of(Excerpt first, int owner, int ticket, int fetchSize) {
    FetchedRows lent = new FetchedRows(owner, ticket, fetchSize);
    lent.add(first);
    return new BorrowedPartition(lent, BTree.onHeap());
  }

  @Override
  public @Nullable Object get(byte[] key) {
    Object written = writes.get(key);
    return written == null ? lent.get(key) : written == DELETED ? null : written;
  }

  @Override
  public OrderedRows with(byte[] key, @Nullable Object value, int bytes) {
    return new BorrowedPartition(lent, writes.with(key, value == null ? DELETED : value, bytes));
  }

  @Override
  public RowCursor cursor(KeyRange range, boolean descending) {
    return new Merge(range, descending);
  }

  /** Returns what goes back to the owner. */
  Excerpt written() {
    Excerpt excerpt = Excerpt.empty();
    for (RowCursor rows = writes.cursor(KeyRange.ALL, false); rows.next(); ) {
      excerpt
          .rows()
          .add(
              new Excerpt.Row(
                  rows.key(), rows.value() == DELETED ? null : rows.value(), rows.bytes()));
    }
    return excerpt;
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
      return requireNonNull(requireNonNull(row).value());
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
