package io.flinktsp.simulation;

import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.shard.DistributedWaves;
import io.flinktsp.internal.shard.Shard;
import io.flinktsp.internal.time.Report;
import io.flinktsp.oracle.Flow;
import io.flinktsp.oracle.Verdict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.apache.flink.util.function.ThrowingConsumer;

/** Drives a shard as {@code ShardOperator} and {@code Loop} do: it reads no input until settled. */
final class ShardTask implements Task, AutoCloseable {
  final Gate gate;
  final Backlog backlog;
  final Queue<LoopMessage> inbox = new ArrayDeque<>();

  /** The checkpoints that this task knows to be aborted, and will skip. */
  final Set<Long> aborted = new HashSet<>();

  private final Attempt attempt;
  private final Outlet outlet;
  private final Store store;
  private final Shard shard;
  private final ThrowingConsumer<LoopMessage, Exception> receiver;
  private final List<Verdict> verdicts = new ArrayList<>();
  private final Lookouts.Lookout lookout;
  private final int stride;
  private final int clockStepNanos;
  private long clockNanos;
  private long watermarkIn = Long.MIN_VALUE;
  private long watermarkOut = Long.MIN_VALUE;
  private boolean parked;

  /** The receivers are the tails, and then the merger. */
  ShardTask(Attempt attempt, int self, int shards, List<Gate> receivers) throws Exception {
    this.attempt = attempt;
    Dice dice = attempt.dice;
    Wiring wiring = attempt.wiring;
    gate = new Gate(dice);
    outlet = new Outlet(receivers);
    store = new Store(wiring, self, shards, dice.oneIn(3), attempt.restored.snapshots);
    clockStepNanos = dice.among(0, 200_000, 10_000_000);
    Wiring.OpenShard open =
        wiring.openShard(
            store,
            dice.among(0, 0, 1_500, 5_000, 20_000, Integer.MAX_VALUE),
            dice.oneIn(10) ? DistributedWaves.ROUND_SIZE : dice.among(1, 2, 3, 7, 100, 100),
            () -> clockNanos += dice.between(0, clockStepNanos),
            (tail, message) ->
                outlet.send(tail, new Item.Data(Wire.write(wiring.loopEdge, message))),
            (input, record, timestamp) -> {
              if (record instanceof MergerInput message) {
                outlet.send(
                    receivers.size() - 1, new Item.Data(Wire.write(wiring.mergerEdge, message)));
              } else {
                emit((Verdict) record, timestamp);
              }
            });
    shard = open.shard();
    backlog = open.backlog();
    receiver = open.receiver();
    lookout = attempt.lookouts.add(false);
    stride = dice.among(1, 1, 5, 1000);
  }

  @Override
  public boolean canAct() {
    if (outlet.isWriting()) {
      return outlet.canWrite();
    }
    if (!shard.isSettled()) {
      return !parked || !inbox.isEmpty();
    }
    return gate.isReadable() && outlet.isAvailable();
  }

  @Override
  public void act() throws Exception {
    long stored = backlog.storedSize();
    if (outlet.isWriting()) {
      outlet.write();
    } else if (shard.isSettled()) {
      process(gate.read());
    } else if (inbox.isEmpty()) {
      parked = !shard.step();
    } else {
      receiver.accept(inbox.remove());
      parked = false;
    }
    if (backlog.storedSize() < stored) {
      attempt.note(Situation.SPILLED_AND_READ_BACK);
    } else if (backlog.storedSize() > stored && !shard.isSettled()) {
      attempt.note(Situation.SPILLED_DURING_A_RESTORE);
    }
    if (shard.isSettled() && !attempt.timing.byArrival()) {
      lookout.post(
          new Report.OfShard(
              store.self, store.shards, backlog.horizon(stride), backlog.highestRestored(), 0));
    }
    if (watermarkOut < watermarkIn && shard.isSettled()) {
      watermarkOut = watermarkIn;
      outlet.broadcast(new Item.Watermark(watermarkOut));
    }
    if (outlet.isWriting() && !outlet.canWrite()) {
      attempt.note(Situation.SHARD_STOPPED_BY_A_FULL_CHANNEL);
    }
  }

  boolean isSettled() {
    return shard.isSettled();
  }

  /** A timer may well wait, and only a snapshot tells it from an event. */
  long eventsWaiting() throws Exception {
    if (!attempt.wiring.flows.hasFollowUps()) {
      return backlog.size();
    }
    shard.save();
    return store.snapshot().unreleasedEvents(attempt.wiring).size();
  }

  boolean isSettledAt(long watermark) {
    return shard.isSettled() && watermarkOut == watermark;
  }

  @Override
  public void close() throws Exception {
    shard.close();
  }

  @Override
  public String toString() {
    return "shard %d: %s, %d in its inbox, %s, %s"
        .formatted(store.self, isSettled() ? "settled" : "unsettled", inbox.size(), gate, outlet);
  }

  private void process(Item item) throws Exception {
    if (item instanceof Item.Data data) {
      shard.accept(Wire.read(attempt.wiring.routerEdge, data.bytes()));
    } else if (item instanceof Item.Watermark watermark) {
      watermarkIn = watermark.timestamp();
      shard.advance(watermarkIn);
    } else if (item instanceof Item.Barrier barrier) {
      snapshot(barrier);
    } else if (item instanceof Item.Cancel cancel) {
      attempt.note(Situation.CHECKPOINT_CANCELLED_IN_ALIGNMENT);
      outlet.broadcast(cancel);
    }
  }

  private void snapshot(Item.Barrier barrier) throws Exception {
    if (aborted.contains(barrier.checkpoint())) {
      attempt.note(Situation.CHECKPOINT_SKIPPED_BY_A_SHARD);
      outlet.broadcast(new Item.Cancel(barrier.checkpoint()));
      return;
    }
    outlet.broadcast(barrier);
    if (backlog.storedSize() > 0 && backlog.storedSize() < backlog.size()) {
      attempt.note(Situation.SNAPSHOT_OF_A_PARTLY_SPILLED_BACKLOG);
    }
    shard.save();
    attempt.coordinator.checkpoint(barrier).acknowledgeShard(store.snapshot(), verdicts);
  }

  /** Keeps the verdict with its record's timestamp, which says where in the order it ran. */
  private void emit(Verdict verdict, long timestamp) {
    long own =
        attempt.timing.byArrival() || Flow.isSequel(verdict.id())
            ? timestamp
            : attempt.workload.timestampOf(verdict.id());
    if (verdict.timestamp() != own) {
      throw new AssertionError(verdict + " should have the timestamp " + own);
    }
    verdicts.add(new Verdict(verdict.id(), timestamp, verdict.status(), verdict.detail()));
  }
}
