package io.flinktsp.internal.loan;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.Post;
import io.flinktsp.internal.bundle.Stub;
import io.flinktsp.internal.engine.Wave;
import io.flinktsp.internal.loan.LoopMessage.Loan;
import io.flinktsp.internal.loan.LoopMessage.Parcel;
import io.flinktsp.internal.loan.LoopMessage.Return;
import io.flinktsp.internal.row.Placement;
import io.flinktsp.internal.row.RowCache;
import io.flinktsp.internal.row.RowKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works through one slice of a shard's released transactions and stubs, cutting it into waves whose
 * rows are all at hand.
 *
 * <p>Each row moves along its chain. At a transaction of this shard it waits for that transaction's
 * other rows. At a run of stubs with one home, its owner lends it for the whole run, and moves on
 * when it is back. So a row is in one place at a time and meets its transactions in the serial
 * order. The earliest transaction that has not run anywhere leads all its chains, so some shard can
 * always go on.
 *
 * <p>Shards cut their slices as they like. A loan may therefore come early or outlast the slice. It
 * is then carried over, outside the caches, where no snapshot sees it.
 */
public final class Lending {
  private static final int NONE = SliceChains.NONE;

  /** How much larger a wave may be while nobody waits for it. Its arrays are made beforehand. */
  private static final int UNHURRIED_FACTOR = 8;

  private final int self;
  private final Placement placement;
  private final RowCache[] caches;
  private final Post<? super Parcel> post;
  private final SliceChains chains = new SliceChains();
  private final BitSet ready = new BitSet();
  private final @Nullable Parcel[] outbox;
  private List<Carried> carried = new ArrayList<>();
  private @Nullable Wave slice;

  // By position: the home, and how many of a transaction's rows it still waits for.
  private int[] homes = {};
  private int[] awaited = {};

  // By row. The last two are for borrowed rows only.
  private int[] owners = {};
  private int[] slots = {};
  private int[] tickets = {};
  private int[] usesLeft = {};

  /** Rows that leave once the transactions already taken have run. A row is here at most once. */
  private int[] leaving = {};

  /** The rows that this shard owns. */
  private int[] own = {};

  private int leavingCount;
  private int transactionsLeft;
  private int rowsLent;
  private long loans;

  public Lending(int self, Placement placement, RowCache[] caches, Post<? super Parcel> post) {
    this.self = self;
    this.placement = placement;
    this.caches = caches;
    this.post = post;
    outbox = new Parcel[placement.shards()];
  }

  /** Tells whether a slice has begun and not ended. */
  public boolean isOpen() {
    return slice != null;
  }

  public long loans() {
    return loans;
  }

  public void begin(Wave slice) throws Exception {
    this.slice = slice;
    chains.build(slice);
    makeRoom(slice.size(), chains.rows());
    for (int position = 0; position < slice.size(); position++) {
      admit(slice, position);
    }
    int ownRows = 0;
    for (int row = 0; row < chains.rows(); row++) {
      owners[row] = placement.ownerOf(chains.code(row));
      usesLeft[row] = 0;
      own[ownRows] = row;
      ownRows += owners[row] == self ? 1 : 0;
    }
    findSlots(ownRows);
    for (int i = 0; i < ownRows; i++) {
      pass(own[i]);
    }
    List<Carried> earlier = carried;
    carried = new ArrayList<>();
    for (Carried loan : earlier) {
      borrow(loan.loan(), loan.changed());
    }
  }

  /** Takes in another shard's rows. Not while a wave that was taken has yet to run. */
  public void receive(Parcel parcel) {
    for (Return returned : parcel.returns()) {
      int row = returned.ticket();
      if (returned.changed()) {
        caches[returned.table()].write(slots[row], returned.value());
      }
      rowsLent--;
      pass(row);
    }
    for (Loan loan : parcel.loans()) {
      borrow(loan, false);
    }
  }

  /**
   * Fills a wave with transactions whose rows are at hand, earliest first. It is cut at {@code
   * hurriedSize} if by then another shard waits for one of its rows.
   */
  public void takeWave(Wave wave, int hurriedSize) {
    Wave slice = requireNonNull(this.slice);
    wave.reset(Math.min(transactionsLeft, UNHURRIED_FACTOR * (long) hurriedSize));
    int position = ready.nextSetBit(0);
    while (position >= 0 && !wave.isFull() && (leavingCount == 0 || wave.size() < hurriedSize)) {
      ready.clear(position);
      int waveAccess = wave.accesses();
      wave.add(slice.bundle(position), slice.index(position));
      for (int at = slice.firstAccess(position); at < slice.firstAccess(position + 1); at++) {
        int row = chains.rowOf(at);
        wave.setSlot(waveAccess++, slots[row]);
        chains.advance(row);
        if (owners[row] != self) {
          usesLeft[row]--;
        }
        pass(row); // The engine keeps the order within a wave, so what follows can join it.
      }
      position = ready.nextSetBit(position);
    }
    transactionsLeft -= wave.size();
  }

  public int readyCount() {
    return ready.cardinality();
  }

  public boolean hasReady() {
    return !ready.isEmpty();
  }

  /** Lends and returns the rows that are due. Not while a wave that was taken has yet to run. */
  public void send() {
    for (int i = 0; i < leavingCount; i++) {
      int row = leaving[i];
      if (owners[row] == self) {
        lend(row);
      } else {
        giveBack(row);
      }
    }
    leavingCount = 0;
    for (int shard = 0; shard < outbox.length; shard++) {
      Parcel parcel = outbox[shard];
      if (parcel != null) {
        outbox[shard] = null;
        post.send(shard, parcel);
      }
    }
  }

  /** Ends the slice, and says so, if all its transactions have run and all its rows are back. */
  public boolean tryEnd() {
    if (transactionsLeft > 0 || rowsLent > 0 || leavingCount > 0) {
      return false;
    }
    for (int row = 0; row < chains.rows(); row++) {
      if (usesLeft[row] > 0) {
        RowCache cache = caches[chains.table(row)];
        carried.add(
            new Carried(
                loanOf(row, tickets[row], usesLeft[row]), cache.guests().isChanged(slots[row])));
      }
    }
    for (RowCache cache : caches) {
      cache.guests().clear();
    }
    slice = null;
    return true;
  }

  /** Each step is a plain loop of its own, which lets the cache misses overlap. */
  private void findSlots(int ownRows) throws Exception {
    for (int i = 0; i < ownRows; i++) {
      slots[own[i]] = caches[chains.table(own[i])].guess(chains.code(own[i]));
    }
    for (int i = 0; i < ownRows; i++) {
      int row = own[i];
      slots[row] =
          caches[chains.table(row)].reserve(chains.code(row), chains.body(row), slots[row]);
    }
    for (RowCache cache : caches) {
      cache.loadReserved();
    }
  }

  private void admit(Wave slice, int position) {
    homes[position] =
        slice.bundle(position).event(slice.index(position)) instanceof Stub stub
            ? stub.home()
            : self;
    if (homes[position] == self) {
      transactionsLeft++;
      awaited[position] = slice.firstAccess(position + 1) - slice.firstAccess(position);
      if (awaited[position] == 0) {
        ready.set(position);
      }
    }
  }

  /** Offers a row that is here and free to whatever is next in its chain. */
  private void pass(int row) {
    int next = chains.next(row);
    if (owners[row] == self ? next != NONE && homes[next] != self : usesLeft[row] == 0) {
      leaving[leavingCount++] = row;
    } else if (next != NONE && --awaited[next] == 0) {
      ready.set(next);
    }
  }

  private void borrow(Loan loan, boolean changed) {
    int row = isOpen() ? chains.find(loan.table(), loan.key()) : NONE;
    if (row == NONE) {
      carried.add(new Carried(loan, changed));
      return;
    }
    if (usesLeft[row] != 0 || owners[row] == self) {
      throw new IllegalStateException("Shard " + self + " was lent a row that it has: " + loan);
    }
    slots[row] = caches[loan.table()].guests().add(loan.value(), changed);
    tickets[row] = loan.ticket();
    usesLeft[row] = loan.uses();
    pass(row);
  }

  private void lend(int row) {
    int home = homes[chains.next(row)];
    int uses = 0;
    for (; chains.next(row) != NONE && homes[chains.next(row)] == home; uses++) {
      chains.advance(row);
    }
    rowsLent++;
    loans++;
    parcelFor(home).loans().add(loanOf(row, row, uses));
  }

  private void giveBack(int row) {
    RowCache cache = caches[chains.table(row)];
    boolean changed = cache.guests().isChanged(slots[row]);
    Object value = changed ? cache.value(slots[row]) : null;
    parcelFor(owners[row])
        .returns()
        .add(new Return(chains.table(row), tickets[row], changed, value));
  }

  private Loan loanOf(int row, int ticket, int uses) {
    int table = chains.table(row);
    RowKey key = new RowKey(chains.code(row), chains.body(row));
    return new Loan(table, key, ticket, uses, caches[table].value(slots[row]));
  }

  private Parcel parcelFor(int shard) {
    Parcel parcel = outbox[shard];
    if (parcel == null) {
      parcel = new Parcel(new ArrayList<>(), new ArrayList<>());
      outbox[shard] = parcel;
    }
    return parcel;
  }

  private void makeRoom(int positions, int rows) {
    if (homes.length < positions) {
      homes = new int[2 * positions];
      awaited = new int[2 * positions];
    }
    if (owners.length < rows) {
      owners = new int[2 * rows];
      slots = new int[2 * rows];
      tickets = new int[2 * rows];
      usesLeft = new int[2 * rows];
      leaving = new int[2 * rows];
      own = new int[2 * rows];
    }
  }

  /** A loan with uses left, and whether those it has had changed the row. */
  private record Carried(Loan loan, boolean changed) {}
}
