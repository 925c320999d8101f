package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome.Status;
import io.flinktsp.api.Table;
import io.flinktsp.internal.exchange.LoanBatch;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.shard.ShardDriver;
import io.flinktsp.internal.shard.ShardHost;
import io.flinktsp.internal.store.SpillFile;
import io.flinktsp.internal.time.Report;
import io.flinktsp.oracle.Flow;
import io.flinktsp.oracle.IndexedTables;
import io.flinktsp.oracle.Verdict;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Hosts the real {@link ShardDriver}, by its rules, as {@code RunningShard} does. After a step that
 * found no work it steps again only when it is woken, so a lost wake-up shows as a deadlock.
 */
final class ShardTask implements Task, ShardHost, AutoCloseable {
  final Gate gate;
  final ShardDriver driver;

  /** The checkpoints that this task knows to be aborted, and will skip. */
  final Set<Long> aborted = new HashSet<>();

  private final Attempt attempt;
  private final SpillFile spill;
  private final Outlet outlet;
  private final Store store;
  private final Backlog backlog;
  private final int mergerChannel;
  private final List<Verdict> verdicts = new ArrayList<>();
  private final Monitors.Monitor monitor;
  private final int stride;
  private final int clockStepNanos;
  private long clockNanos;
  private long watermarkIn = Long.MIN_VALUE;
  private long lastWatermark = Long.MIN_VALUE;
  private long watermarkOut = Long.MIN_VALUE;
  private boolean mayHaveWork = true;

  /** The barrier that waits for the driver to be idle, or null. */
  private Item.Barrier waitingBarrier;

  /** Whether a record has come ahead of its time since the driver was last idle. */
  private boolean parkedInput;

  /** Whether this shard has asked another for rows of a partition. */
  private boolean fetched;

  /** The receivers are the tails, and then the merger. */
  ShardTask(Attempt attempt, int self, int shards, List<Gate> receivers) throws Exception {
    this.attempt = attempt;
    spill = attempt.spillFile();
    Dice dice = attempt.dice;
    Wiring wiring = attempt.wiring;
    gate = new Gate(dice);
    outlet = new Outlet(receivers);
    mergerChannel = receivers.size() - attempt.workload.observation.mergers();
    boolean resident = attempt.overlapping || dice.oneIn(3);
    boolean overlaps = attempt.overlapping || (resident && !dice.oneIn(4));
    store = new Store(wiring, self, shards, resident, attempt.restored.snapshots);
    clockStepNanos = dice.among(0, 200_000, 10_000_000);
    ShardDriver.Builder builder =
        wiring
            .shard(store, this::post)
            .spillTo(spill, attempt.wiring.values::get)
            .waveBytes(dice.oneIn(5) ? 500 : Long.MAX_VALUE)
            .backlogBytes(
                attempt.overlapping
                    ? dice.among(5_000, 20_000, Integer.MAX_VALUE, Integer.MAX_VALUE)
                    : dice.among(0, 0, 1_500, 5_000, 20_000, Integer.MAX_VALUE))
            .mergers(attempt.workload.observation.mergers())
            .clockNanos(this::readClock);
    if (!dice.oneIn(10)) {
      builder.roundSize(dice.among(1, 2, 3, 7, 100, 100));
    }
    if (overlaps) {
      builder.runner(this::offerToRunner);
    }
    driver = builder.build(this);
    driver.open();
    backlog = driver.backlog();
    monitor = attempt.monitors.add(false);
    stride = dice.among(1, 1, 5, 1000);
  }

  @Override
  public boolean canAct() {
    if (outlet.isWriting()) {
      return outlet.canWrite();
    }
    return mayHaveWork || canRead() || canSnapshot();
  }

  @Override
  public void act() throws Exception {
    long stored = backlog.storedSize();
    if (outlet.isWriting()) {
      outlet.write();
    } else if (canSnapshot()) {
      snapshot(waitingBarrier);
      waitingBarrier = null;
    } else if (canRead() && (!mayHaveWork || attempt.dice.oneIn(2))) {
      process(gate.read());
    } else {
      mayHaveWork = driver.step() && !driver.isIdle();
    }
    if (backlog.storedSize() < stored) {
      attempt.note(Situation.SPILLED_AND_READ_BACK);
    } else if (backlog.storedSize() > stored && !driver.shard().isSettled()) {
      attempt.note(Situation.SPILLED_DURING_A_RESTORE);
    }
    if (driver.isIdle() && !attempt.timing.byArrival()) {
      monitor.post(
          new Report.OfShard(
              store.self, store.shards, backlog.horizon(stride), backlog.highestRestored(), 0));
    }
    // A shard cannot be idle until the transaction that lacked the rows has run to its end.
    if (fetched && driver.isIdle()) {
      attempt.note(Situation.RUN_AGAIN_AFTER_A_FETCH);
    }
    parkedInput &= !driver.isIdle();
    if (driver.exchange().localTransactions() > 0 && driver.exchange().loans() > 0) {
      attempt.note(Situation.LOCAL_WORK_BESIDE_LOANS);
    }
    if (store.shards > 1 && parkedInput && !driver.wantsInput() && backlog.storedSize() == 0) {
      attempt.note(Situation.READ_AHEAD_AT_ITS_LIMIT);
    }
    if (outlet.isWriting() && !outlet.canWrite()) {
      attempt.note(Situation.SHARD_STOPPED_BY_A_FULL_CHANNEL);
    }
  }

  @Override
  public void emit(int input, Object record, long timestamp) {
    assertThat(attempt.runner.isActing()).as("whether the runner emits").isFalse();
    if (record instanceof MergerInput message) {
      outlet.send(
          mergerChannel + MERGER - input,
          new Item.Data(Wire.write(attempt.wiring.mergerEdge, message)));
    } else {
      keep((Verdict) record, timestamp);
    }
  }

  @Override
  public void emitWatermark(long watermark) {
    assertThat(watermark).as("the next watermark").isGreaterThan(watermarkOut);
    watermarkOut = watermark;
    outlet.broadcast(new Item.Watermark(watermark));
  }

  @Override
  public void wake() {
    mayHaveWork = true;
  }

  boolean isSettled() {
    return driver.isIdle();
  }

  /** Pending timers are not among them. */
  long eventsWaiting() {
    return backlog.size();
  }

  boolean isSettledAt(long watermark) {
    return driver.isIdle() && watermarkOut == watermark;
  }

  @Override
  public void close() throws Exception {
    driver.close();
  }

  @Override
  public String toString() {
    return "shard %d: %s, %s, %s"
        .formatted(store.self, isSettled() ? "settled" : "unsettled", gate, outlet);
  }

  /** Now and then the clock jumps, as in a long collection, and the shard's limits on time bite. */
  private long readClock() {
    boolean jumps = clockStepNanos > 0 && attempt.dice.oneIn(30);
    clockNanos += attempt.dice.between(0, jumps ? 500_000_000 : clockStepNanos);
    return clockNanos;
  }

  private void post(int tail, LoopMessage message) {
    if (message instanceof LoanBatch batch
        && IntStream.range(0, batch.size()).anyMatch(row -> batch.uses(row) < 0)) {
      attempt.note(Situation.PARTITION_RETURNED_IN_PARTS);
    }
    fetched |= message instanceof LoopMessage.Fetch;
    if (message instanceof LoanBatch batch) {
      noteLoans(batch);
    } else if (message instanceof LoopMessage.Written) {
      attempt.note(Situation.WRITTEN_WITH_A_BORROWED_TURN);
    } else if (message instanceof LoopMessage.Fetch fetch && fetch.wanted().key() == null) {
      attempt.note(Situation.SCAN_OF_ANOTHER_SHARD);
    }
    outlet.send(tail, new Item.Data(Wire.write(attempt.wiring.loopEdge, message)));
  }

  private void noteLoans(LoanBatch batch) {
    List<Table<?, ?>> tables = attempt.wiring.definition.tables();
    for (int at = 0; at < batch.size(); at++) {
      int table = batch.keys().table(at);
      if (batch.uses(at) <= 0) {
        continue;
      }
      if (table == tables.size()) {
        attempt.note(Situation.TURN_LENT);
      } else if (tables.get(table).isCounter()) {
        attempt.note(Situation.PART_OF_A_COUNTER_LENT);
      } else if (tables.get(table).isReference()) {
        attempt.note(Situation.COPY_OF_A_REFERENCE_ROW_LENT);
      } else if (tables.get(table).isOrdered() && batch.flat().variants()[at] < -1) {
        attempt.note(Situation.SINGLE_ROW_OF_A_PARTITION_LENT);
      }
    }
  }

  private boolean canRead() {
    return waitingBarrier == null
        && driver.wantsInput()
        && gate.isReadable()
        && outlet.isAvailable();
  }

  private boolean canSnapshot() {
    return waitingBarrier != null && driver.isIdle();
  }

  /** Queues a task for the runner, and notes what the runner then makes of it. */
  private void offerToRunner(Runnable task) {
    long watermark = watermarkIn;
    attempt.runner.execute(
        () -> {
          long waves = driver.statistics().waves();
          long held = backlog.size() + driver.statistics().transactions();
          boolean hadAllInput = !parkedInput;
          task.run();
          assertThat(backlog.storedSize()).as("what is spilled while the runner works").isZero();
          if (backlog.frontier() < watermark) {
            attempt.note(Situation.TAKEN_OVER_FROM_THE_RUNNER);
          } else if (!driver.shard().isSettled() || backlog.isSpillDue()) {
            attempt.note(Situation.TAKEN_OVER_AMID_FOLLOW_UPS);
          } else if (driver.statistics().waves() > waves) {
            attempt.note(Situation.WATERMARK_RUN_BY_THE_RUNNER);
          }
          if (hadAllInput && backlog.size() + driver.statistics().transactions() > held) {
            attempt.note(Situation.FOLLOW_UP_HELD_BY_THE_RUNNER);
          }
        });
  }

  private void process(Item item) throws Exception {
    if (item instanceof Item.Data data) {
      if (!driver.isIdle()) {
        parkedInput = true;
        attempt.note(
            store.shards > 1 ? Situation.INPUT_READ_AHEAD : Situation.INPUT_PARKED_FOR_THE_RUNNER);
      }
      driver.accept(Wire.read(attempt.wiring.routerEdge, data.bytes()));
      mayHaveWork = true;
    } else if (item instanceof Item.Watermark watermark) {
      watermarkIn = watermark.timestamp();
      lastWatermark = watermarkIn < Long.MAX_VALUE ? watermarkIn : lastWatermark;
      driver.advance(watermarkIn);
      mayHaveWork = true;
    } else if (item instanceof Item.Barrier barrier) {
      receive(barrier);
    } else if (item instanceof Item.Cancel cancel) {
      attempt.note(Situation.CHECKPOINT_CANCELLED_IN_ALIGNMENT);
      outlet.broadcast(cancel);
    }
  }

  private void receive(Item.Barrier barrier) {
    if (aborted.contains(barrier.checkpoint())) {
      attempt.note(Situation.CHECKPOINT_SKIPPED_BY_A_SHARD);
      outlet.broadcast(new Item.Cancel(barrier.checkpoint()));
      return;
    }
    waitingBarrier = barrier;
    if (attempt.runner.canAct()) {
      attempt.note(Situation.BARRIER_WAITING_FOR_THE_RUNNER);
    } else if (store.shards > 1 && parkedInput) {
      attempt.note(Situation.BARRIER_BEHIND_INPUT_READ_AHEAD);
    }
  }

  private void snapshot(Item.Barrier barrier) throws Exception {
    outlet.broadcast(barrier);
    if (backlog.storedSize() > 0 && backlog.storedSize() < backlog.size()) {
      attempt.note(Situation.SNAPSHOT_OF_A_PARTLY_SPILLED_BACKLOG);
    }
    if (watermarkOut == Long.MAX_VALUE) {
      assertThat(spill.isEmpty()).as("whether the shard holds nothing at the end").isTrue();
    }
    driver.shard().save();
    Checkpoint checkpoint = attempt.coordinator.checkpoint(barrier);
    checkpoint.lastWatermarks.put(
        store.self, Math.max(attempt.restored.lastWatermark, lastWatermark));
    if (store.self == 0) {
      checkpoint.lastWatermark = Math.max(checkpoint.lastWatermark, lastWatermark);
    }
    checkpoint.acknowledgeShard(store.snapshot(), verdicts);
  }

  /** Keeps the verdict with its record's timestamp, which says where in the order it ran. */
  private void keep(Verdict verdict, long timestamp) {
    long own =
        attempt.timing.byArrival() || Flow.isSequel(verdict.id())
            ? timestamp
            : attempt.workload.timestampOf(verdict.id());
    if (verdict.timestamp() != own) {
      throw new AssertionError(verdict + " should have the timestamp " + own);
    }
    if (store.shards > 1 && verdict.detail().equals(IndexedTables.TAKEN)) {
      attempt.note(Situation.UNIQUE_REJECTION_ON_SEVERAL_SHARDS);
    }
    if (verdict.status() == Status.DUPLICATE) {
      attempt.note(Situation.DUPLICATE);
    } else if (verdict.status() == Status.COMMITTED) {
      attempt.commits++;
      if (attempt.workload.isUndeclared(verdict.id())) {
        attempt.note(Situation.UNDECLARED_COMMIT);
      }
      if (driver.engine().statistics().redoneTransactions() > 0) {
        attempt.note(Situation.REDONE_AFTER_AN_OPTIMISTIC_RUN);
      }
    }
    verdicts.add(new Verdict(verdict.id(), timestamp, verdict.status(), verdict.detail()));
  }
}
