package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.TableStore;

/**
 * A partition stays with its owner. Its first rows go out, and those that were written come back.
 */
final class PartitionLoans extends Loans.OfRows {
  private final Limits limits;

  PartitionLoans(RoundRows rows, Limits limits) {
    super(rows);
    this.limits = limits;
  }

  @Override
  void lend(int row, LoanBatch to) {
    Excerpt first = new Excerpt();
    first.add(partition(row), KeyRange.ALL, false, limits.fetchSize(), limits.batchBytes());
    to.setExcerpt(first);
  }

  @Override
  void borrow(int row, LoanBatch from, int at) {
    Excerpt first = from.excerpt(at);
    if (first == null) {
      super.borrow(row, from, at);
      return;
    }
    TableStore store = rows.store(row);
    FetchedRows lent =
        new FetchedRows(
            rows.owner(row), rows.table(row), rows.key(row), limits.fetchSize(), store.borrowed());
    lent.add(first);
    rows.setSlot(row, store.borrowed().add());
    store.write(rows.slot(row), new BorrowedPartition(lent));
  }

  @Override
  void giveBack(int row, Returns returns) {
    Excerpt last =
        ((BorrowedPartition) partition(row))
            .giveBack(limits.batchBytes(), part -> returns.add(false).setExcerpt(part));
    returns.add(true).setExcerpt(last);
    rows.store(row).borrowed().remove(rows.slot(row));
  }

  @Override
  void takeBack(int row, LoanBatch from, int at) {
    requireNonNull(from.excerpt(at)).writeTo(rows.store(row), rows.slot(row));
  }

  private OrderedRows partition(int row) {
    return rows.store(row).partition(rows.slot(row));
  }
}
