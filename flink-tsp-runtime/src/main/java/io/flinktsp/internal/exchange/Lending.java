package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.TableStore;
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
 * <p>Once a slice without stubs has every loan that it needs, the way is <i>clear</i>: the rest
 * runs in its order with no look at the chains, and the rows go back together. That is the usual
 * case at the home of gathered transactions.
 *
 * <p>Shards cut their slices as they like. A loan may therefore come early or outlast the slice. It
 * is then carried over, outside the caches, where no snapshot sees it.
 */
public final class Lending {
  private static final int NONE = RoundChains.NONE;

  /** Stands for the rows awaited by a transaction that is in a wave already. */
  private static final int TAKEN = -1;

  /** How much larger a wave may be while nobody waits for it. Its arrays are made beforehand. */
  private static final int UNHURRIED_FACTOR = 8;

  private static final int CARRIED_PARCEL_SIZE = 256;

  private final int self;
  private final Outbox outbox;
  private final RoundChains chains = new RoundChains();
  private final RoundRows rows;
  private final BitSet ready = new BitSet();

  private List<LoanBatch> carried = new ArrayList<>();
  private @Nullable Wave slice;

  // By position: the home, and how many of a transaction's rows it still waits for.
  private int[] homes = {};
  private int[] awaited = {};

  /** Rows that leave once the transactions already taken have run. A row is here at most once. */
  private int[] leaving = {};

  private int leavingCount;
  private int transactionsLeft;
  private int rowsLent;

  /** The stubs, and the other shards' rows that are not yet here for all their transactions. */
  private int obstacles;

  /** Where a slice goes on whose way is clear. */
  private int clearFrom;

  private long loans;

  public Lending(int self, Placement placement, TableStore[] caches, Post<? super LoanBatch> post) {
    this.self = self;
    rows = new RoundRows(self, placement, caches, chains);
    outbox = new Outbox(placement.shards(), post);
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
    rows.begin();
    obstacles = slice.size() - transactionsLeft + chains.rows() - rows.ownCount();
    clearFrom = 0;
    for (int i = 0; i < rows.ownCount(); i++) {
      pass(rows.own(i));
    }
    List<LoanBatch> earlier = carried;
    carried = new ArrayList<>();
    earlier.forEach(this::receive);
  }

  /** Takes in another shard's rows. Not while a wave that was taken has yet to run. */
  public void receive(LoanBatch parcel) {
    if (!isOpen()) {
      carried.add(parcel); // All are loans, as a slice ends only when its rows are back.
      return;
    }
    for (int at = 0; at < parcel.size(); at++) {
      if (parcel.uses(at) > 0) {
        borrow(parcel, at);
      } else {
        rowsLent--;
        pass(rows.takeBack(parcel, at));
      }
    }
  }

  /**
   * Fills a wave with transactions whose rows are at hand, earliest first. It is cut at {@code
   * hurriedSize} if by then another shard waits for one of its rows.
   */
  public void takeWave(Wave wave, int hurriedSize) {
    Wave slice = requireNonNull(this.slice);
    wave.reset(Math.min(transactionsLeft, UNHURRIED_FACTOR * (long) hurriedSize));
    if (obstacles == 0) {
      takeInOrder(slice, wave);
    } else {
      takeReady(slice, wave, hurriedSize);
    }
  }

  private void takeInOrder(Wave slice, Wave wave) {
    for (; !wave.isFull(); clearFrom++) {
      if (awaited[clearFrom] != TAKEN) {
        int waveAccess = wave.accesses();
        wave.add(slice.bundle(clearFrom), slice.index(clearFrom));
        for (int at = slice.firstAccess(clearFrom); at < slice.firstAccess(clearFrom + 1); at++) {
          wave.setSlot(waveAccess++, rows.slot(chains.rowOf(at)));
        }
      }
    }
    transactionsLeft -= wave.size();
    if (transactionsLeft == 0 && wave.size() > 0) {
      ready.clear();
      for (int row = 0; row < chains.rows(); row++) {
        if (rows.usesLeft(row) > 0) {
          rows.use(row, chains.length(row));
          leaving[leavingCount] = row;
          leavingCount += rows.usesLeft(row) == 0 ? 1 : 0;
        }
      }
    }
  }

  private void takeReady(Wave slice, Wave wave, int hurriedSize) {
    int position = ready.nextSetBit(0);
    while (position >= 0 && !wave.isFull() && (leavingCount == 0 || wave.size() < hurriedSize)) {
      ready.clear(position);
      awaited[position] = TAKEN;
      int waveAccess = wave.accesses();
      wave.add(slice.bundle(position), slice.index(position));
      for (int at = slice.firstAccess(position); at < slice.firstAccess(position + 1); at++) {
        int row = chains.rowOf(at);
        wave.setSlot(waveAccess++, rows.slot(row));
        chains.advance(row);
        if (!rows.isOwn(row)) {
          rows.use(row, 1);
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
      if (rows.isOwn(row)) {
        lend(row, leavingCount - i);
      } else {
        rows.giveBack(row, outbox.to(rows.owner(row), leavingCount - i));
      }
    }
    leavingCount = 0;
    outbox.send();
  }

  /** Ends the slice, and says so, if all its transactions have run and all its rows are back. */
  public boolean tryEnd() {
    if (transactionsLeft > 0 || rowsLent > 0 || leavingCount > 0) {
      return false;
    }
    for (int row = 0; row < chains.rows(); row++) {
      if (rows.usesLeft(row) > 0) {
        rows.carryOver(row, carriedParcel());
      }
    }
    rows.end();
    slice = null;
    return true;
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
    if (rows.isOwn(row) ? next != NONE && homes[next] != self : rows.usesLeft(row) == 0) {
      leaving[leavingCount++] = row;
    } else if (next != NONE && --awaited[next] == 0) {
      ready.set(next);
    }
  }

  private void borrow(LoanBatch parcel, int at) {
    int row = chains.find(parcel.keys(), at);
    if (row == NONE) {
      carriedParcel().add(parcel, at);
      return;
    }
    rows.borrow(row, parcel, at);
    if (chains.length(row) > 0 && rows.usesLeft(row) >= chains.length(row)) {
      obstacles--;
    }
    pass(row);
  }

  private void lend(int row, int leaving) {
    int home = homes[chains.next(row)];
    int uses = 0;
    for (; chains.next(row) != NONE && homes[chains.next(row)] == home; uses++) {
      chains.advance(row);
    }
    rowsLent++;
    loans++;
    rows.lend(row, uses, outbox.to(home, leaving));
  }

  private LoanBatch carriedParcel() {
    if (carried.isEmpty() || carried.get(carried.size() - 1).isFull()) {
      carried.add(new LoanBatch(CARRIED_PARCEL_SIZE));
    }
    return carried.get(carried.size() - 1);
  }

  private void makeRoom(int positions, int rowCount) {
    if (homes.length < positions) {
      homes = new int[2 * positions];
      awaited = new int[2 * positions];
    }
    if (leaving.length < rowCount) {
      leaving = new int[2 * rowCount];
    }
  }
}
