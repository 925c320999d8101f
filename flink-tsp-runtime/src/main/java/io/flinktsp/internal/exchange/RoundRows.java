package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.store.TableStore;

/**
 * Where the rows of a slice are, by their numbers in its {@link RoundChains}. Moves their values
 * between the caches and parcels.
 */
final class RoundRows {
  private final int self;
  private final Placement placement;
  private final TableStore[] caches;
  private final RoundChains chains;

  // By row. The last two are for borrowed rows only.
  private int[] owners = {};
  private int[] slots = {};
  private int[] tickets = {};
  private int[] usesLeft = {};

  /** The rows that this shard owns. */
  private int[] own = {};

  private int ownCount;

  RoundRows(int self, Placement placement, TableStore[] caches, RoundChains chains) {
    this.self = self;
    this.placement = placement;
    this.caches = caches;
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
    for (TableStore cache : caches) {
      cache.guests().clear();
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
    pack(row, row, uses, to);
  }

  /** Takes in one of this shard's rows that has come back, and returns it. */
  int takeBack(LoanBatch from, int at) {
    int row = from.ticket(at);
    from.unpack(at, caches[from.keys().table(at)], slots[row]);
    return row;
  }

  void borrow(int row, LoanBatch from, int at) {
    DeclaredKeys keys = from.keys();
    if (usesLeft[row] != 0 || isOwn(row)) {
      throw new IllegalStateException(
          "Shard %d was lent a row that it has: %d of table %d"
              .formatted(self, keys.code(at), keys.table(at)));
    }
    TableStore cache = caches[keys.table(at)];
    slots[row] = cache.guests().add();
    from.unpack(at, cache, slots[row]);
    if (!keys.isWrite(at)) {
      cache.guests().setUnchanged(slots[row]);
    }
    tickets[row] = from.ticket(at);
    usesLeft[row] = from.uses(at);
  }

  void giveBack(int row, LoanBatch to) {
    to.giveBack(chains.table(row), tickets[row], caches[chains.table(row)], slots[row]);
  }

  /** Packs what is left of a loan, for a later slice. */
  void carryOver(int row, LoanBatch to) {
    pack(row, tickets[row], usesLeft[row], to);
  }

  private void pack(int row, int ticket, int uses, LoanBatch to) {
    int table = chains.table(row);
    to.lend(table, chains.code(row), chains.body(row), ticket, uses, caches[table], slots[row]);
  }

  /** Each step is a plain loop of its own, which lets the cache misses overlap. */
  private void findSlots() throws Exception {
    for (int i = 0; i < ownCount; i++) {
      slots[own[i]] = caches[chains.table(own[i])].guess(chains.code(own[i]));
    }
    int[] reservations = new int[caches.length];
    for (int i = 0; i < ownCount; i++) {
      int row = own[i];
      int table = chains.table(row);
      reservations[table]++;
      slots[row] = caches[table].reserve(chains.code(row), chains.body(row), slots[row]);
    }
    for (int table = 0; table < caches.length; table++) {
      caches[table].loadReserved(reservations[table]);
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
