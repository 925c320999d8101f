package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.order.WaveRunner;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.TableStore;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Works through one round of a shard's released transactions and stubs, cutting it into waves whose
 * rows are all at hand.
 *
 * <p>Each row moves along its {@linkplain RoundChains chain}. At a transaction of this shard it
 * waits for that transaction's other rows. At a run of stubs with one home, its owner lends it for
 * the whole run, and moves on when it is back. At a shared run it lets all members go ahead, and
 * moves on when they are done. So a row is in one place at a time and meets its transactions in the
 * serial order. The earliest transaction that has not run anywhere leads all its chains, so some
 * shard can always go on.
 *
 * <p>A transaction that writes a reference row or reads a counter borrows that row from every
 * shard. One that declares nothing borrows every shard's <i>turn</i>, which is a row with no value.
 * That keeps all else from running, as long as no round has both such transactions and others.
 *
 * <p>Shards cut their rounds as they like. A loan may therefore come early or outlast the round. It
 * is then carried over, outside the tables, where no snapshot sees it.
 */
public final class Lending {
  private static final int NONE = RoundRows.NONE;

  /** Stands for the rows awaited by a transaction that is in a wave already. */
  private static final int TAKEN = -1;

  /** Stands for the waiting members of a shared run that has begun. */
  private static final int BEGUN = -2;

  /** How much larger a wave may be while nobody waits for it. Its arrays are made beforehand. */
  private static final int UNHURRIED_FACTOR = 8;

  private final int self;
  private final Post<LoopMessage> post;
  private final Flows flows;
  private final RoundRows rows;
  private final RoundChains chains;
  private final Custody custody;
  private final Tentatives tentatives;
  private final Fetches fetches;
  private final BitSet ready = new BitSet();
  private final BitSet tentative = new BitSet();
  private @Nullable Wave round;

  // By position: the home, and how many of a transaction's links it still waits for.
  private int[] homes = {};
  private int[] awaited = {};

  /** By link, a list for each shared run of the members that wait for it to begin. */
  private int[] waiting = {};

  // By own row that is lent: the first link of its loan, and for how many that is.
  private int[] lentAt = {};
  private int[] lentFor = {};

  /** Rows that leave once the transactions already taken have run. A row is here at most once. */
  private int[] leaving = {};

  private int leavingCount;
  private int transactionsLeft;
  private int rowsLent;
  private int firstLeft;
  private int lastLent;
  private long loans;

  public Lending(
      Neighbours neighbours,
      Flows flows,
      Catalog catalog,
      TableStore[] tables,
      Limits limits,
      List<UnaryOperator<Object>> eventCopiers) {
    this.flows = flows;
    self = neighbours.self();
    post = neighbours.post();
    rows = new RoundRows(self, neighbours.placement(), tables);
    chains = new RoundChains(self, neighbours.placement(), flows, rows);
    custody = new Custody(neighbours, flows, tables, limits, rows);
    tentatives = new Tentatives(neighbours, flows, tables, limits, eventCopiers);
    fetches = new Fetches(catalog, tables, limits.batchBytes());
  }

  /** Tells whether a round has begun and not ended. */
  public boolean isOpen() {
    return round != null;
  }

  public long loans() {
    return loans;
  }

  public long fetches() {
    return tentatives.fetches();
  }

  public long hops() {
    return custody.outbox().hops();
  }

  public void begin(Wave round) throws Exception {
    this.round = round;
    chains.build(round);
    rows.findSlots();
    makeRoom(round.size());
    List<LoanBatch> earlier = custody.begin();
    for (int position = 0; position < round.size(); position++) {
      admit(round, position);
    }
    for (int row = 0; row < rows.size(); row++) {
      if (rows.isOwn(row)) {
        pass(row);
      }
    }
    earlier.forEach(this::receive);
  }

  /** Takes a message of this package. Not while a wave that was taken has yet to run. */
  public void receive(LoopMessage message) throws Exception {
    if (message instanceof LoanBatch batch) {
      custody.outbox().hear(batch);
      receive(batch);
    } else if (message instanceof LoopMessage.Fetch fetch) {
      post.send(
          fetch.sender(),
          new LoopMessage.Fetched(
              fetch.request(), fetch.wanted().table(), fetches.answer(fetch.wanted())));
    } else if (message instanceof LoopMessage.Fetched fetched) {
      tentatives.receive(fetched);
    } else {
      fetches.apply((LoopMessage.Written) message);
    }
  }

  private void receive(LoanBatch batch) {
    if (!isOpen()) {
      custody.carry(batch); // All are loans, as a round ends only when its rows are back.
      return;
    }
    for (int at = 0; at < batch.size(); at++) {
      if (batch.uses(at) > 0) {
        int row = custody.borrow(batch, at);
        if (row != NONE) {
          pass(row);
        }
        continue;
      }
      int row = custody.takeBack(batch, at);
      if (batch.uses(at) != LoanBatch.PART) {
        rowsLent--;
        leaveRun(lentAt[row], lentFor[row]);
        pass(row);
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
    int position = ready.nextSetBit(0);
    while (position >= 0 && !wave.isFull() && (leavingCount == 0 || wave.size() < hurriedSize)) {
      ready.clear(position);
      int waveAccess = wave.accesses();
      wave.add(round.bundle(position), round.index(position));
      for (int at = round.firstAccess(position); at < round.firstAccess(position + 1); at++) {
        wave.setSlot(waveAccess++, slotOf(at));
      }
      prepare(position);
      finish(position); // The engine keeps the order within a wave, so what follows can join it.
      position = ready.nextSetBit(position);
    }
  }

  /**
   * Runs the earliest {@linkplain Tentatives tentative} transaction that can, and tells whether
   * there was one.
   */
  public boolean runTentative(Wave wave, WaveRunner runner) throws Exception {
    int position = tentatives.next();
    if (position < 0) {
      return false;
    }
    prepare(position);
    if (tentatives.run(requireNonNull(round), position, this::slotOf, wave, runner)) {
      finish(position);
    }
    return true;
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
      if (rows.isOwn(leaving[i])) {
        lend(leaving[i], leavingCount - i);
      } else {
        custody.giveBack(leaving[i], leavingCount - i);
      }
    }
    leavingCount = 0;
    custody.outbox().send();
  }

  /** Ends the round, and says so, if all its transactions have run and all its rows are back. */
  public boolean tryEnd() {
    if (transactionsLeft > 0 || rowsLent > 0 || leavingCount > 0) {
      return false;
    }
    custody.end();
    round = null;
    return true;
  }

  /**
   * Names what a round that cannot go on waits for: its earliest transaction's row, or else the
   * last loan.
   */
  public Obstacle obstacle() {
    if (transactionsLeft == 0) {
      return obstacle(chains.positionOf(lentAt[lastLent]), lastLent);
    }
    while (homes[firstLeft] != self || awaited[firstLeft] == TAKEN) {
      firstLeft++;
    }
    LoopMessage.Wanted wanted = tentatives.wantedBy(firstLeft);
    if (wanted != null) {
      return new Obstacle(
          requireNonNull(round).bundle(firstLeft).input(), wanted.table(), wanted.key());
    }
    int likeliest = NONE;
    for (int link = chains.firstLink(firstLeft); link < chains.firstLink(firstLeft + 1); link++) {
      int run = chains.runOf(link);
      int row = run != NONE && waiting[run] != BEGUN ? chains.rowOf(run) : chains.rowOf(link);
      boolean isAway = row != NONE && !rows.isOwn(row) && custody.usesLeft(row) == 0;
      if (isAway || (row != NONE && rows.isOwn(row) && lentFor[row] > 0)) {
        return obstacle(firstLeft, row);
      }
      likeliest = likeliest == NONE ? row : likeliest;
    }
    return obstacle(firstLeft, likeliest);
  }

  private Obstacle obstacle(int position, int row) {
    int input = requireNonNull(round).bundle(position).input();
    return row == NONE || rows.table(row) == rows.turns()
        ? new Obstacle(input, NONE, null)
        : new Obstacle(input, rows.table(row), rows.key(rows.holder(row)));
  }

  private void admit(Wave round, int position) {
    Bundle bundle = round.bundle(position);
    homes[position] = bundle.event(round.index(position)) instanceof Stub stub ? stub.home() : self;
    if (homes[position] != self) {
      return;
    }
    transactionsLeft++;
    awaited[position] = 0;
    boolean isTentative = flows.declaresNothing(bundle.input());
    for (int link = chains.firstLink(position); link < chains.firstLink(position + 1); link++) {
      int row = chains.rowOf(link);
      awaited[position] += chains.positionOf(link) == position ? 1 : 0;
      if (row == NONE) {
        offer(link);
      } else if (!rows.isOwn(row) && rows.variant(row) == RoundRows.WHOLE) {
        isTentative |= flows.isOrdered(rows.table(row));
      }
    }
    tentative.set(position, isTentative);
  }

  private int slotOf(int access) {
    return rows.slot(chains.rowOfAccess(access));
  }

  private void prepare(int position) {
    for (int link = chains.firstLink(position); link < chains.firstLink(position + 1); link++) {
      int row = chains.rowOf(link);
      if (row != NONE && rows.variant(row) >= 0 && !rows.isOwn(row)) {
        custody.prepare(row);
      }
    }
  }

  /** Moves the rows of a transaction of this shard past it. */
  private void finish(int position) {
    awaited[position] = TAKEN;
    transactionsLeft--;
    for (int link = chains.firstLink(position); link < chains.firstLink(position + 1); link++) {
      if (chains.positionOf(link) != position) {
        continue;
      }
      int row = chains.rowOf(link);
      if (row != NONE) {
        chains.advance(row);
        if (!rows.isOwn(row)) {
          custody.use(row);
        }
        pass(row);
      }
      leaveRun(link, 1);
    }
  }

  /** Offers a row that is here and free to whatever is next in its chain. */
  private void pass(int row) {
    lentFor[row] = 0;
    int link = chains.head(row);
    if (!rows.isOwn(row) && custody.usesLeft(row) == 0) {
      leaving[leavingCount++] = row;
    } else if (link != NONE && chains.positionOf(link) != NONE) {
      offer(link);
    } else if (link != NONE) {
      int member = waiting[link];
      waiting[link] = BEGUN;
      for (; member != NONE; member = waiting[member]) {
        offer(member);
      }
    }
  }

  /** Takes a link that leads its chain, if it is in one. */
  private void offer(int link) {
    int run = chains.runOf(link);
    int position = chains.positionOf(link);
    if (run != NONE && waiting[run] != BEGUN) {
      waiting[link] = waiting[run];
      waiting[run] = link;
    } else if (homes[position] != self) {
      leaving[leavingCount++] = chains.rowOf(link);
    } else if (--awaited[position] == 0) {
      if (tentative.get(position)) {
        tentatives.offer(position);
      } else {
        ready.set(position);
      }
    }
  }

  /** Counts so many links from this one on as done, for the shared run that they may belong to. */
  private void leaveRun(int link, int count) {
    int run = chains.runOf(link);
    if (run != NONE && chains.leave(run, count)) {
      chains.advance(chains.rowOf(run));
      pass(chains.rowOf(run));
    }
  }

  private void lend(int row, int leaving) {
    int first = chains.head(row);
    int home = homes[chains.positionOf(first)];
    int uses = 0;
    for (int link = first;
        link != NONE
            && chains.positionOf(link) != NONE
            && homes[chains.positionOf(link)] == home
            && chains.runOf(link) == chains.runOf(first);
        link = chains.head(row)) {
      chains.advance(row);
      uses++;
    }
    lentAt[row] = first;
    lentFor[row] = uses;
    lastLent = row;
    rowsLent++;
    loans++;
    custody.lend(row, home, uses, leaving);
  }

  private void makeRoom(int positions) {
    if (homes.length < positions) {
      homes = new int[2 * positions];
      awaited = new int[2 * positions];
    }
    if (leaving.length < rows.size()) {
      leaving = new int[2 * rows.size()];
      lentAt = new int[2 * rows.size()];
      lentFor = new int[2 * rows.size()];
    }
    if (waiting.length < chains.links()) {
      waiting = new int[2 * chains.links()];
    }
    Arrays.fill(waiting, 0, chains.links(), NONE);
    firstLeft = 0;
  }

  /**
   * What keeps a shard waiting.
   *
   * @param table negative if it is a whole shard's turn
   * @param key that of a row or a partition, if it is one
   */
  public record Obstacle(int input, int table, @Nullable RowKey key) {}
}
