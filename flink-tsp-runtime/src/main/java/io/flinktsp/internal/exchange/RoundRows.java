package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.TableStore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of a round are, by their numbers in its {@link RoundChains}. Moves their values
 * between the tables and batches.
 */
final class RoundRows {
  private final int self;
  private final Placement placement;
  private final TableStore[] tables;
  private final RoundChains chains;
  private final int fetchSize;
  private final long batchBytes;

  // By row. The last two are for borrowed rows only.
  private int[] owners = {};
  private int[] slots = {};
  private int[] tickets = {};
  private int[] usesLeft = {};

  /** The rows that this shard owns. */
  private int[] own = {};

  private int ownCount;

  RoundRows(
      int self,
      Placement placement,
      TableStore[] tables,
      RoundChains chains,
      int fetchSize,
      long batchBytes) {
    this.batchBytes = batchBytes;
    this.fetchSize = fetchSize;
    this.self = self;
    this.placement = placement;
    this.tables = tables;
    this.chains = chains;
  }

  /** Finds each row's owner, and loads this shard's own. Call when the chains are built. */
  void begin() throws Exception {
    makeRoom(chains.rows());
    int count = 0;
    for (int row = 0; row < chains.rows(); row++) {
      owners[row] = placement.ownerOf(chains.code(row));
      usesLeft[row] = 0;
      own[count] = row;
      count += owners[row] == self ? 1 : 0;
    }
    ownCount = count;
    findSlots();
  }

  /** Forgets the values of the borrowed rows. */
  void end() {
    for (TableStore store : tables) {
      store.borrowed().clear();
    }
  }

  int ownCount() {
    return ownCount;
  }

  /** Returns the nth of the rows that this shard owns. */
  int own(int nth) {
    return own[nth];
  }

  boolean isOwn(int row) {
    return owners[row] == self;
  }

  int owner(int row) {
    return owners[row];
  }

  int slot(int row) {
    return slots[row];
  }

  /** Returns for how many more transactions a row is borrowed, or 0 if it is not. */
  int usesLeft(int row) {
    return usesLeft[row];
  }

  void use(int row, int uses) {
    usesLeft[row] -= uses;
  }

  void lend(int row, int uses, LoanBatch to) {
    int table = chains.table(row);
    to.lend(table, chains.code(row), chains.body(row), row, uses, tables[table], slots[row]);
  }

  boolean isPartition(int row) {
    return tables[chains.table(row)].isOrdered();
  }

  /**
   * Adds to the excerpt of an own partition what one of the transactions is sure, or likely, to
   * need.
   */
  void addExpected(int row, @Nullable DeclaredRows declared, Excerpt excerpt) {
    if (declared != null) {
      declared
          .keys()
          .forEach(key -> excerpt.add(partition(row), KeyRange.only(key), false, 1, batchBytes));
    }
    if ((declared == null || declared.readsAll()) && excerpt.complete().isEmpty()) {
      excerpt.add(partition(row), KeyRange.ALL, false, fetchSize, batchBytes);
    }
  }

  void lendPartition(int row, int uses, Excerpt excerpt, LoanBatch to) {
    to.add(chains.table(row), new RowKey(chains.code(row), chains.body(row)), row, uses, excerpt);
  }

  /** Answers the borrower of an own partition. */
  LoopMessage.Fetched answer(LoopMessage.Fetch fetch) {
    Excerpt excerpt = new Excerpt();
    excerpt.add(
        partition(fetch.ticket()), fetch.range(), fetch.descending(), fetch.count(), batchBytes);
    return new LoopMessage.Fetched(fetch.request(), chains.table(fetch.ticket()), excerpt);
  }

  /** Returns what is in a row's slot, which {@link #reset} can put back. */
  @Nullable Object value(int row) {
    return tables[chains.table(row)].value(slots[row]);
  }

  void reset(int row, @Nullable Object value) {
    if (value != value(row)) {
      tables[chains.table(row)].write(slots[row], value);
    }
  }

  /** Takes in one of this shard's rows that has come back, or a part of it, and returns it. */
  int takeBack(LoanBatch from, int at) {
    int row = from.ticket(at);
    TableStore table = tables[from.keys().table(at)];
    Excerpt written = from.excerpt(at);
    if (written == null) {
      from.unpack(at, table, slots[row]);
    } else if (!written.rows().isEmpty()) {
      table.writePartition(slots[row], written.applyTo(partition(row)), written.rows().size());
    }
    return row;
  }

  void borrow(int row, LoanBatch from, int at) {
    DeclaredKeys keys = from.keys();
    if (usesLeft[row] != 0 || isOwn(row)) {
      throw new IllegalStateException(
          "Shard %d was lent a row that it has: %d of table %d"
              .formatted(self, keys.code(at), keys.table(at)));
    }
    TableStore store = tables[keys.table(at)];
    slots[row] = store.borrowed().add();
    Excerpt first = from.excerpt(at);
    if (first == null) {
      from.unpack(at, store, slots[row]);
    } else {
      store.write(
          slots[row],
          BorrowedPartition.of(first, owners[row], from.ticket(at), fetchSize, store.borrowed()));
    }
    if (!keys.isWrite(at)) {
      store.borrowed().setUnchanged(slots[row]);
    }
    tickets[row] = from.ticket(at);
    usesLeft[row] = from.uses(at);
  }

  /** Takes what gives a batch with room, each time that one is needed. */
  void giveBack(int row, Supplier<LoanBatch> batches) {
    int table = chains.table(row);
    if (isPartition(row)) {
      BorrowedPartition partition = (BorrowedPartition) partition(row);
      RowKey noKey = new RowKey(0, null);
      Excerpt last =
          partition.giveBack(
              batchBytes,
              part -> batches.get().add(table, noKey, tickets[row], LoanBatch.PART, part));
      batches.get().add(table, noKey, tickets[row], 0, last);
      tables[table].borrowed().remove(slots[row]);
    } else {
      batches.get().giveBack(table, tickets[row], tables[table], slots[row]);
    }
  }

  /** Packs what is left of a loan, for a later round. */
  void carryOver(int row, LoanBatch to) {
    int table = chains.table(row);
    to.carry(
        table,
        chains.code(row),
        chains.body(row),
        tickets[row],
        usesLeft[row],
        tables[table],
        slots[row]);
  }

  private OrderedRows partition(int row) {
    return tables[chains.table(row)].partition(slots[row]);
  }

  /** Each step is a plain loop of its own, which lets the cache misses overlap. */
  private void findSlots() throws Exception {
    for (int i = 0; i < ownCount; i++) {
      slots[own[i]] = tables[chains.table(own[i])].slotHint(chains.code(own[i]));
    }
    int[] reservations = new int[tables.length];
    for (int i = 0; i < ownCount; i++) {
      int row = own[i];
      int table = chains.table(row);
      reservations[table]++;
      slots[row] = tables[table].reserve(chains.code(row), chains.body(row), slots[row]);
    }
    for (int table = 0; table < tables.length; table++) {
      tables[table].loadReserved(reservations[table]);
    }
  }

  private void makeRoom(int rows) {
    if (owners.length < rows) {
      owners = new int[2 * rows];
      slots = new int[2 * rows];
      tickets = new int[2 * rows];
      usesLeft = new int[2 * rows];
      own = new int[2 * rows];
    }
  }
}
