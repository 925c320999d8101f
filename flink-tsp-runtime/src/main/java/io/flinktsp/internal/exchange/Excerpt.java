package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a partition, on their way between its owner and a borrower.
 *
 * @param complete from the owner, the ranges of which it gives all rows
 * @param rows from the borrower, those that it has written
 */
public record Excerpt(List<KeyRange> complete, List<Row> rows) {
  /** Beyond this an excerpt gets no more rows of a range. */
  private static final long FULL_BYTES = 1 << 20;

  /** What is held for a row, which is null if it was deleted. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Row(byte[] key, @Nullable Object value, int bytes) {}

  static Excerpt empty() {
    return new Excerpt(new ArrayList<>(), new ArrayList<>());
  }

  /** Adds the first so many rows of a range, and at least one if it has any. */
  void add(OrderedRows partition, KeyRange range, boolean descending, int most) {
    RowCursor cursor = partition.cursor(range, descending);
    long bytes = 0;
    for (int count = 1; cursor.next(); count++) {
      rows.add(new Row(cursor.key(), cursor.value(), cursor.bytes()));
      bytes += cursor.key().length + cursor.bytes();
      if (count == most || bytes >= FULL_BYTES) {
        complete.add(range.through(KeyRange.only(cursor.key()), descending));
        return;
      }
    }
    complete.add(range);
  }

  /** Returns the partition with these writes. */
  OrderedRows applyTo(OrderedRows partition) {
    OrderedRows changed = partition;
    for (Row row : rows) {
      changed = changed.with(row.key, row.value, row.bytes);
    }
    return changed;
  }
}
