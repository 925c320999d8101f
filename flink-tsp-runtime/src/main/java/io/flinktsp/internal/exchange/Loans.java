package io.flinktsp.internal.exchange;

import io.flinktsp.internal.store.Spiller;
import io.flinktsp.internal.store.TableStore;

/**
 * What travels when one kind of row is lent. A method that is given a batch to fill sets the value
 * of its last entry. The defaults send nothing, which is all that the loan of a turn needs.
 */
class Loans {
  final RoundRows rows;

  Loans(RoundRows rows) {
    this.rows = rows;
  }

  /** At the owner. */
  void lend(int row, LoanBatch to) {}

  /** At the home. The loan may also be one that it has {@linkplain #carry carried} over. */
  void borrow(int row, LoanBatch from, int at) {}

  /** At the home, when a transaction that has the row is next to run. */
  void prepare(int row) {}

  /** At the home, with a loan that outlasts the round. */
  void carry(int row, LoanBatch to) {}

  /** At the home. Each call of {@code returns} adds an entry, and says whether that is the last. */
  void giveBack(int row, Returns returns) {
    returns.add(true);
  }

  /** At the owner. */
  void takeBack(int row, LoanBatch from, int at) {}

  /** Adds the return of a row, or a part of it, and returns the batch that has it. */
  interface Returns {
    LoanBatch add(boolean isLast);
  }

  /** A row of a plain table goes out with its value, and comes back with it if that has changed. */
  static class OfRows extends Loans {
    OfRows(RoundRows rows) {
      super(rows);
    }

    @Override
    void lend(int row, LoanBatch to) {
      to.setValue(rows.store(row), rows.slot(row));
    }

    @Override
    void borrow(int row, LoanBatch from, int at) {
      TableStore store = rows.store(row);
      rows.setSlot(row, store.borrowed().add());
      from.unpack(at, store, rows.slot(row));
      if (!from.isChanged(at)) {
        store.borrowed().setUnchanged(rows.slot(row));
      }
    }

    @Override
    void carry(int row, LoanBatch to) {
      TableStore store = rows.store(row);
      if (store.borrowed().isChanged(rows.slot(row))) {
        to.markChanged();
      }
      if (store.hasNumber(rows.slot(row))) {
        to.setValue(store, rows.slot(row));
      } else {
        to.setHeld(store.borrowed().remove(rows.slot(row)));
      }
    }

    @Override
    void giveBack(int row, Returns returns) {
      TableStore store = rows.store(row);
      LoanBatch to = returns.add(true);
      if (store.borrowed().isChanged(rows.slot(row))) {
        to.setValue(store, rows.slot(row));
      }
      if (!store.isPacked()) {
        Spiller.release(store.borrowed().remove(rows.slot(row)));
      }
    }

    @Override
    void takeBack(int row, LoanBatch from, int at) {
      from.unpack(at, rows.store(row), rows.slot(row));
    }
  }

  /** The home has its own copy of a reference row, and the others get back what that has become. */
  static final class OfCopies extends Loans {
    OfCopies(RoundRows rows) {
      super(rows);
    }

    @Override
    void giveBack(int row, Returns returns) {
      returns.add(true).setValue(rows.store(row), rows.slot(rows.holder(row)));
    }

    @Override
    void takeBack(int row, LoanBatch from, int at) {
      from.unpack(at, rows.store(row), rows.slot(row));
    }
  }

  /** The part of a counter leaves for good, and joins that of the home, which is then the total. */
  static final class OfParts extends OfRows {
    OfParts(RoundRows rows) {
      super(rows);
    }

    @Override
    void lend(int row, LoanBatch to) {
      super.lend(row, to);
      rows.store(row).write(rows.slot(row), null);
    }

    @Override
    void prepare(int row) {
      TableStore store = rows.store(row);
      Object part = store.value(rows.slot(row));
      if (part != null) {
        store.add(rows.slot(rows.holder(row)), part);
        store.write(rows.slot(row), null);
      }
    }

    @Override
    void giveBack(int row, Returns returns) {
      returns.add(true);
    }
  }
}
