package io.flinktsp.internal.exchange;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Lends a round's own rows, holds those that are borrowed, and carries over the loans that outlast
 * it.
 */
final class Custody {
  private static final int CARRIED_BATCH_SIZE = 256;

  private final RoundRows rows;
  private final TableStore[] tables;
  private final Outbox outbox;

  /** By table, and last for turns. */
  private final Loans[] loans;

  private final Loans singleRows;

  // By row. An own row has neither.
  private int[] tickets = {};
  private int[] usesLeft = {};

  private List<LoanBatch> carried = new ArrayList<>();

  Custody(Neighbours neighbours, Flows flows, TableStore[] tables, Limits limits, RoundRows rows) {
    this.rows = rows;
    this.tables = tables;
    outbox = new Outbox(neighbours.placement().shards(), limits.batchBytes(), neighbours.post());
    singleRows = new SingleRowLoans(rows);
    loans = new Loans[tables.length + 1];
    for (int table = 0; table < tables.length; table++) {
      if (flows.isEverywhere(table)) {
        loans[table] = flows.isCounter(table) ? new Loans.OfParts(rows) : new Loans.OfCopies(rows);
      } else {
        loans[table] =
            tables[table].isOrdered() ? new PartitionLoans(rows, limits) : new Loans.OfRows(rows);
      }
    }
    loans[rows.turns()] = new Loans(rows);
  }

  /** Starts on a round whose rows are known, and returns the loans that have come before it. */
  List<LoanBatch> begin() {
    if (tickets.length < rows.size()) {
      tickets = new int[2 * rows.size()];
      usesLeft = new int[2 * rows.size()];
    }
    Arrays.fill(usesLeft, 0, rows.size(), 0);
    List<LoanBatch> earlier = carried;
    carried = new ArrayList<>();
    return earlier;
  }

  /** Packs what is left of the loans for a later round, and forgets the borrowed values. */
  void end() {
    for (int row = 0; row < rows.size(); row++) {
      if (usesLeft[row] > 0) {
        loansOf(row).carry(row, carriedBatch().addLoan(rows, row, tickets[row], usesLeft[row]));
      }
    }
    for (TableStore store : tables) {
      store.borrowed().clear();
    }
  }

  /** Keeps loans that have come between rounds. */
  void carry(LoanBatch batch) {
    carried.add(batch);
  }

  /** Takes in a loan, and returns its row. That is NONE if the loan is for a later round. */
  int borrow(LoanBatch batch, int at) {
    int row = rows.find(batch, at);
    if (row == RoundRows.NONE) {
      carriedBatch().add(batch, at);
      return row;
    }
    if (usesLeft[row] != 0 || rows.isOwn(row)) {
      throw new IllegalStateException(
          "A shard was lent a row that it has: %d of table %d"
              .formatted(rows.code(row), rows.table(row)));
    }
    tickets[row] = batch.ticket(at);
    usesLeft[row] = batch.uses(at);
    loansOf(row).borrow(row, batch, at);
    return row;
  }

  /** Returns for how many more transactions a row is borrowed, or 0 if it is not. */
  int usesLeft(int row) {
    return usesLeft[row];
  }

  /** Call before a transaction runs with a borrowed row. */
  void prepare(int row) {
    loansOf(row).prepare(row);
  }

  void use(int row) {
    usesLeft[row]--;
  }

  /** Takes how many rows are still to leave for all shards. */
  void lend(int row, int home, int uses, int leaving) {
    loansOf(row).lend(row, outbox.to(home, leaving).addLoan(rows, row, row, uses));
  }

  void giveBack(int row, int leaving) {
    loansOf(row)
        .giveBack(
            row,
            isLast ->
                outbox
                    .to(rows.owner(row), leaving)
                    .addReturn(rows.table(row), tickets[row], isLast));
  }

  /** Takes in an own row that has come back, or a part of it, and returns it. */
  int takeBack(LoanBatch batch, int at) {
    int row = batch.ticket(at);
    loansOf(row).takeBack(row, batch, at);
    return row;
  }

  Outbox outbox() {
    return outbox;
  }

  private Loans loansOf(int row) {
    return rows.variant(row) == RoundRows.IN_PARTITION ? singleRows : loans[rows.table(row)];
  }

  private LoanBatch carriedBatch() {
    if (carried.isEmpty() || carried.get(carried.size() - 1).isFull()) {
      carried.add(new LoanBatch(CARRIED_BATCH_SIZE));
    }
    return carried.get(carried.size() - 1);
  }
}
