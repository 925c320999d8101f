package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.Spiller;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some rows of a partition, on their way between its owner and a borrower. */
public final class Excerpt {
  /** Stands for a key that the receiver knows. */
  static final byte[] NO_KEY = {};

  private final List<KeyRange> complete = new ArrayList<>();
  private final List<Row> rows = new ArrayList<>();
  private long bytes;

  /**
   * What is held for a row, which is null if it was deleted. At the receiver a {@link Spiller}
   * holds it.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Row(byte[] key, @Nullable Object value, int bytes) {
    @Nullable Object peek() {
      return value == null ? null : Spiller.peek(value);
    }

    @Nullable Object take() {
      return value == null ? null : Spiller.take(value);
    }
  }

  /** From the owner, the ranges of which it gives all rows. */
  public List<KeyRange> complete() {
    return complete;
  }

  /** From the borrower, the rows that it has written. */
  public List<Row> rows() {
    return rows;
  }

  public void add(Row row) {
    rows.add(row);
    bytes += row.key.length + row.bytes;
  }

  /** Returns the size of the rows when they are serialized. */
  long bytes() {
    return bytes;
  }

  /**
   * Adds the first so many rows of a range, or fewer once the excerpt is over so many bytes, but at
   * least one if it has any.
   */
  void add(OrderedRows partition, KeyRange range, boolean descending, int most, long fullBytes) {
    RowCursor cursor = partition.cursor(range, descending);
    for (int count = 1; cursor.next(); count++) {
      add(new Row(cursor.key(), cursor.value(), cursor.bytes()));
      if (count == most || bytes > fullBytes) {
        complete.add(range.through(KeyRange.only(cursor.key()), descending));
        return;
      }
    }
    complete.add(range);
  }

  /** Has the rows of an excerpt that has just arrived wait within the budget. */
  public void hold(TableStore table) {
    rows.replaceAll(
        row ->
            row.value == null
                ? row
                : new Row(row.key, table.borrowed().hold(row.value), row.bytes));
  }

  /** Commits these writes, which are used up, to the partition or the plain row in a slot. */
  void writeTo(TableStore store, int slot) {
    if (!store.isOrdered()) {
      store.write(slot, rows.get(0).take());
    } else if (!rows.isEmpty()) {
      OrderedRows changed = store.partition(slot);
      for (Row row : rows) {
        changed = changed.with(row.key, row.take(), row.bytes);
      }
      store.writePartition(slot, changed, rows.size());
    }
  }

  /** Returns the excerpt that carries a row of a plain table, which may be missing. */
  static Excerpt of(@Nullable Object held) {
    Excerpt excerpt = new Excerpt();
    excerpt.add(new Row(NO_KEY, held, 0));
    return excerpt;
  }
}
