package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.order.WaveRunner;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works through one round of a shard's released transactions and stubs, cutting it into waves whose
 * rows are all at hand.
 *
 * <p>Each row moves along its chain. At a transaction of this shard it waits for that transaction's
 * other rows. At a run of stubs with one home, its owner lends it for the whole run, and moves on
 * when it is back. So a row is in one place at a time and meets its transactions in the serial
 * order. The earliest transaction that has not run anywhere leads all its chains, so some shard can
 * always go on.
 *
 * <p>Once a round without stubs has every loan that it needs, the way is <i>clear</i>: the rest
 * runs in its order with no look at the chains, and the rows go back together. That is the usual
 * case at the home of gathered transactions.
 *
 * <p>A partition is lent like a row, but only an excerpt of it travels. A transaction that opens a
 * borrowed one is <i>tentative</i>: it runs by itself, and if it needs more rows it is undone and
 * waits until the owner has sent them. The owner always can, since it waits for the partition.
 *
 * <p>Shards cut their rounds as they like. A loan may therefore come early or outlast the round. It
 * is then carried over, outside the tables, where no snapshot sees it.
 */
public final class Lending {
  private static final int NONE = RoundChains.NONE;

  /** Stands for the rows awaited by a transaction that is in a wave already. */
  private static final int TAKEN = -1;

  /** How much larger a wave may be while nobody waits for it. Its arrays are made beforehand. */
  private static final int UNHURRIED_FACTOR = 8;

  private static final int CARRIED_BATCH_SIZE = 256;

  private final int self;
  private final long batchBytes;
  private final Post<LoopMessage> post;
  private final Outbox outbox;
  private final RoundChains chains = new RoundChains();
  private final RoundRows rows;
  private final boolean hasPartitions;
  private final BitSet ready = new BitSet();
  private final BitSet tentative = new BitSet();
  private final BitSet readyTentative = new BitSet();

  /** By position, the partition of which a tentative transaction waits for rows. */
  private final Map<Integer, FetchedRows> fetching = new HashMap<>();

  private List<LoanBatch> carried = new ArrayList<>();
  private @Nullable Wave round;

  // By position: the home, and how many of a transaction's rows it still waits for.
  private int[] homes = {};
  private int[] awaited = {};

  /** Rows that leave once the transactions already taken have run. A row is here at most once. */
  private int[] leaving = {};

  private int leavingCount;
  private int transactionsLeft;
  private int rowsLent;

  /**
   * The stubs, the tentative transactions that have not run, and the other shards' rows that are
   * not yet here for all their transactions.
   */
  private int obstacles;

  /** Where a round goes on whose way is clear. */
  private int clearFrom;

  private long loans;

  /** Takes how many rows of a partition are fetched at first, and at what size a message is cut. */
  public Lending(
      int self,
      Placement placement,
      TableStore[] tables,
      int fetchSize,
      long batchBytes,
      Post<LoopMessage> post) {
    this.post = post;
    this.self = self;
    this.batchBytes = batchBytes;
    rows = new RoundRows(self, placement, tables, chains, fetchSize, batchBytes);
    hasPartitions = Arrays.stream(tables).anyMatch(TableStore::isOrdered);
    outbox = new Outbox(placement.shards(), batchBytes, post);
  }

  /** Tells whether a round has begun and not ended. */
  public boolean isOpen() {
    return round != null;
  }

  public long loans() {
    return loans;
  }

  public void begin(Wave round) throws Exception {
    this.round = round;
    chains.build(round);
    makeRoom(round.size(), chains.rows());
    for (int position = 0; position < round.size(); position++) {
      admit(round, position);
    }
    rows.begin();
    findTentative(round);
    obstacles =
        round.size() - transactionsLeft + chains.rows() - rows.ownCount() + tentative.cardinality();
    clearFrom = 0;
    for (int i = 0; i < rows.ownCount(); i++) {
      pass(rows.own(i));
    }
    List<LoanBatch> earlier = carried;
    carried = new ArrayList<>();
    earlier.forEach(this::receive);
  }

  /** Takes in another shard's rows. Not while a wave that was taken has yet to run. */
  public void receive(LoanBatch batch) {
    if (!isOpen()) {
      carried.add(batch); // All are loans, as a round ends only when its rows are back.
      return;
    }
    for (int at = 0; at < batch.size(); at++) {
      if (batch.uses(at) > 0) {
        borrow(batch, at);
      } else if (batch.uses(at) == LoanBatch.PART) {
        rows.takeBack(batch, at);
      } else {
        rowsLent--;
        pass(rows.takeBack(batch, at));
      }
    }
  }

  /**
   * Fills a wave with transactions whose rows are at hand, earliest first. It is cut at {@code
   * hurriedSize} if by then another shard waits for one of its rows.
   */
  public void takeWave(Wave wave, int hurriedSize) {
    Wave round = requireNonNull(this.round);
    wave.reset(Math.min(transactionsLeft, UNHURRIED_FACTOR * (long) hurriedSize));
    if (obstacles == 0) {
      takeInOrder(round, wave);
    } else {
      takeReady(round, wave, hurriedSize);
    }
  }

  private void takeInOrder(Wave round, Wave wave) {
    for (; !wave.isFull(); clearFrom++) {
      if (awaited[clearFrom] != TAKEN) {
        int waveAccess = wave.accesses();
        wave.add(round.bundle(clearFrom), round.index(clearFrom));
        for (int at = round.firstAccess(clearFrom); at < round.firstAccess(clearFrom + 1); at++) {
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

  private void takeReady(Wave round, Wave wave, int hurriedSize) {
    int position = ready.nextSetBit(0);
    while (position >= 0 && !wave.isFull() && (leavingCount == 0 || wave.size() < hurriedSize)) {
      ready.clear(position);
      awaited[position] = TAKEN;
      int waveAccess = wave.accesses();
      wave.add(round.bundle(position), round.index(position));
      for (int at = round.firstAccess(position); at < round.firstAccess(position + 1); at++) {
        int row = chains.rowOf(at);
        wave.setSlot(waveAccess++, rows.slot(row));
        use(row); // The engine keeps the order within a wave, so what follows can join it.
      }
      position = ready.nextSetBit(position);
    }
    transactionsLeft -= wave.size();
  }

  /**
   * Runs the earliest tentative transaction whose rows are at hand, and tells whether there was
   * one.
   *
   * @param eventCopiers by input. The function may change its event, which a later run needs as it
   *     was.
   */
  public boolean runTentative(
      Wave wave, List<UnaryOperator<Object>> eventCopiers, WaveRunner runner) throws Exception {
    int position = readyTentative.nextSetBit(0);
    if (position < 0) {
      return false;
    }
    readyTentative.clear(position);
    Wave round = requireNonNull(this.round);
    Bundle bundle = round.bundle(position);
    int index = round.index(position);
    int[] used =
        IntStream.range(round.firstAccess(position), round.firstAccess(position + 1))
            .map(chains::rowOf)
            .toArray();
    Bundle copy = new Bundle(bundle.input(), 1, used.length);
    copy.add(
        bundle, index, LateEvent.copyOf(bundle.event(index), eventCopiers.get(bundle.input())));
    wave.reset(1);
    wave.add(copy, 0);
    wave.markTentative();
    @Nullable Object[] before = new Object[used.length];
    for (int access = 0; access < used.length; access++) {
      wave.setSlot(access, rows.slot(used[access]));
      before[access] = rows.value(used[access]);
    }
    try {
      runner.run(wave);
    } catch (MissingRows missing) {
      // A receipt, or a transaction that has triggered the one which stopped, may have been
      // written.
      for (int access = 0; access < used.length; access++) {
        rows.reset(used[access], before[access]);
      }
      fetch(position, missing);
      return true;
    }
    awaited[position] = TAKEN;
    transactionsLeft--;
    obstacles--;
    Arrays.stream(used).forEach(this::use);
    return true;
  }

  /** Answers the borrower of a partition. */
  public void receive(LoopMessage.Fetch fetch) {
    post.send(fetch.sender(), rows.answer(fetch));
  }

  public void receive(LoopMessage.Fetched fetched) {
    requireNonNull(fetching.remove(fetched.request())).add(fetched.rows());
    readyTentative.set(fetched.request());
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
        int left = leavingCount - i;
        rows.giveBack(row, () -> outbox.to(rows.owner(row), left));
      }
    }
    leavingCount = 0;
    outbox.send();
  }

  /** Ends the round, and says so, if all its transactions have run and all its rows are back. */
  public boolean tryEnd() {
    if (transactionsLeft > 0 || rowsLent > 0 || leavingCount > 0) {
      return false;
    }
    for (int row = 0; row < chains.rows(); row++) {
      if (rows.usesLeft(row) > 0) {
        rows.carryOver(row, carriedBatch());
      }
    }
    rows.end();
    round = null;
    return true;
  }

  private void admit(Wave round, int position) {
    homes[position] =
        round.bundle(position).event(round.index(position)) instanceof Stub stub
            ? stub.home()
            : self;
    if (homes[position] == self) {
      transactionsLeft++;
      awaited[position] = round.firstAccess(position + 1) - round.firstAccess(position);
      if (awaited[position] == 0) {
        ready.set(position);
      }
    }
  }

  private void findTentative(Wave round) {
    tentative.clear();
    for (int position = 0; hasPartitions && position < round.size(); position++) {
      DeclaredKeys keys = round.bundle(position).keys();
      for (int at = round.firstAccess(position);
          homes[position] == self && at < round.firstAccess(position + 1);
          at++) {
        int row = chains.rowOf(at);
        if (!rows.isOwn(row) && rows.isPartition(row) && keys.opensAll(round.keyOf(position, at))) {
          tentative.set(position);
        }
      }
    }
  }

  private void fetch(int position, MissingRows missing) {
    FetchedRows partition = missing.partition;
    fetching.put(position, partition);

    post.send(
        partition.owner,
        new LoopMessage.Fetch(
            self, position, partition.ticket, missing.range, missing.descending, missing.count));
  }

  /** Moves a row past the transaction of this shard that is next in its chain. */
  private void use(int row) {
    chains.advance(row);
    if (!rows.isOwn(row)) {
      rows.use(row, 1);
    }
    pass(row);
  }

  /** Offers a row that is here and free to whatever is next in its chain. */
  private void pass(int row) {
    int next = chains.next(row);
    if (rows.isOwn(row) ? next != NONE && homes[next] != self : rows.usesLeft(row) == 0) {
      leaving[leavingCount++] = row;
    } else if (next != NONE && --awaited[next] == 0) {
      (tentative.get(next) ? readyTentative : ready).set(next);
    }
  }

  private void borrow(LoanBatch batch, int at) {
    int row = chains.find(batch.keys(), at);
    if (row == NONE) {
      carriedBatch().add(batch, at);
      return;
    }
    rows.borrow(row, batch, at);
    if (chains.length(row) > 0 && rows.usesLeft(row) >= chains.length(row)) {
      obstacles--;
    }
    pass(row);
  }

  private void lend(int row, int leaving) {
    Wave round = requireNonNull(this.round);
    int home = homes[chains.next(row)];
    Excerpt excerpt = hasPartitions && rows.isPartition(row) ? new Excerpt() : null;
    int uses = 0;
    for (int next; (next = chains.next(row)) != NONE && homes[next] == home; uses++) {
      if (excerpt != null) {
        if (excerpt.bytes() > batchBytes) {
          break; // The rest of the run gets another loan.
        }
        rows.addExpected(
            row,
            round.bundle(next).keys().rows(round.keyOf(next, chains.nextAccess(row))),
            excerpt);
      }
      chains.advance(row);
    }
    rowsLent++;
    loans++;
    if (excerpt == null) {
      rows.lend(row, uses, outbox.to(home, leaving));
    } else {
      rows.lendPartition(row, uses, excerpt, outbox.to(home, leaving));
    }
  }

  private LoanBatch carriedBatch() {
    if (carried.isEmpty() || carried.get(carried.size() - 1).isFull()) {
      carried.add(new LoanBatch(CARRIED_BATCH_SIZE));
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
