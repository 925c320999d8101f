package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.TableStore;
import java.util.List;

/**
 * A row of a partition is lent by itself to transactions that declare no more than rows there. The
 * owner goes on with the partition's other rows meanwhile.
 */
final class SingleRowLoans extends Loans {
  SingleRowLoans(RoundRows rows) {
    super(rows);
  }

  @Override
  void lend(int row, LoanBatch to) {
    Excerpt excerpt = new Excerpt();
    RowCursor found = partition(row).cursor(KeyRange.only(keyOf(row)), false);
    if (found.next()) {
      // The receiver has the key already.
      excerpt.add(new Excerpt.Row(Excerpt.NO_KEY, found.value(), found.bytes()));
    }
    to.setExcerpt(excerpt);
  }

  @Override
  void borrow(int row, LoanBatch from, int at) {
    int holder = rows.holder(row);
    TableStore store = rows.store(row);
    if (rows.slot(holder) == RoundRows.NO_SLOT) {
      rows.setSlot(holder, store.borrowed().add());
      store.write(rows.slot(holder), new BorrowedRowsOfPartition(store.borrowed()));
    }
    List<Excerpt.Row> lent = requireNonNull(from.excerpt(at)).rows();
    borrowed(row).enter(keyOf(row), lent.isEmpty() ? null : lent.get(0), from.isChanged(at));
  }

  @Override
  void carry(int row, LoanBatch to) {
    BorrowedRowsOfPartition partition = borrowed(row);
    if (partition.isChanged(keyOf(row))) {
      to.markChanged();
    }
    Excerpt left = partition.remove(keyOf(row));
    left.hold(rows.store(row));
    to.setHeld(left);
  }

  @Override
  void giveBack(int row, Returns returns) {
    BorrowedRowsOfPartition partition = borrowed(row);
    boolean changed = partition.isChanged(keyOf(row));
    Excerpt left = partition.remove(keyOf(row));
    LoanBatch to = returns.add(true);
    if (changed) {
      to.setExcerpt(left);
    }
  }

  @Override
  void takeBack(int row, LoanBatch from, int at) {
    Excerpt written = from.excerpt(at);
    if (written != null) {
      Excerpt.Row value = written.rows().get(0);
      rows.store(row)
          .writePartition(
              rows.slot(rows.holder(row)),
              partition(row).with(keyOf(row), value.take(), value.bytes()),
              1);
    }
  }

  private BorrowedRowsOfPartition borrowed(int row) {
    return (BorrowedRowsOfPartition) partition(row);
  }

  private OrderedRows partition(int row) {
    return rows.store(row).partition(rows.slot(rows.holder(row)));
  }

  private byte[] keyOf(int row) {
    return ((KeyBytes) requireNonNull(rows.body(row))).bytes();
  }
}
