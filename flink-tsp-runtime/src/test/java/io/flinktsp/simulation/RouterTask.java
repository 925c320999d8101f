package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.route.Anchoring;
import io.flinktsp.internal.route.ContentionPolicy;
import io.flinktsp.internal.route.HomePolicy;
import io.flinktsp.internal.route.Router;
import io.flinktsp.oracle.Cue;
import io.flinktsp.simulation.Checkpoint.Reception;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A source subtask with its router. As in Flink, it restores positions but no watermarks. A
 * subclass supplies its time.
 */
abstract class RouterTask implements Task {
  /** The barriers and cancel markers that the coordinator has asked for. */
  final Queue<Item> triggers = new ArrayDeque<>();

  final Attempt attempt;
  final Dice dice;
  final int input;
  final int subtask;
  final int routers;
  final Router router;

  private final Outlet outlet;
  private final Consumer<ShardInput> dispatcher;
  private final List<Split> splits = new ArrayList<>();
  private final List<Reception> receptions = new ArrayList<>();
  private final int clockStepMicros;
  private final int readsPerTick;

  /** How many of the receptions have the stamp of the bundle that took them. */
  private int stamped;

  private long lastStampMicros = Long.MIN_VALUE;
  private long clockMicros;
  private long watermark = Long.MIN_VALUE;
  private long sent = Long.MIN_VALUE;

  RouterTask(Attempt attempt, int input, int subtask, int routers, List<Gate> shards)
      throws Exception {
    this.attempt = attempt;
    this.input = input;
    this.subtask = subtask;
    this.routers = routers;
    dice = attempt.dice;
    readsPerTick = dice.among(2, 5, 20);
    outlet = new Outlet(shards);
    for (int split = subtask; split < Workload.SPLITS_PER_INPUT; split += routers) {
      splits.add(new Split(input * Workload.SPLITS_PER_INPUT + split));
    }
    clockMicros = dice.among(0, 0, -5, 1_000_000_000);
    clockStepMicros = dice.among(0, 3, 1_000_000);
    dispatcher =
        attempt.wiring.dispatcher(
            shards.size(),
            Anchoring.around(
                anyPolicy(shards.size()),
                attempt.wiring.flows,
                attempt.wiring.placement(shards.size()),
                input),
            (shard, record) ->
                outlet.send(shard, new Item.Data(Wire.write(attempt.wiring.routerEdge, record))));
    router = attempt.wiring.openRouter(input, subtask, this::readClock, this::dispatch);
  }

  abstract boolean isTickDue();

  abstract void tick() throws Exception;

  /** Passes an event to the router, having said what to {@link #expect} of it. */
  abstract void onEvent(Cue.Send send) throws Exception;

  /** Returns a watermark that this router must not keep the frontier below for ever. */
  abstract long promisedWatermark();

  void onWatermark(long received) {}

  void onEnd() {}

  /** Tells whether the source has nothing until more ticks have passed. */
  boolean isPaused() {
    return false;
  }

  @Override
  public boolean canAct() {
    if (outlet.isWriting()) {
      return outlet.canWrite();
    }
    return (!triggers.isEmpty() || hasInput() || canTick()) && outlet.isAvailable();
  }

  @Override
  public void act() throws Exception {
    if (outlet.isWriting()) {
      outlet.write();
    } else if (!triggers.isEmpty() && (!hasInput() || dice.oneIn(2))) {
      trigger(triggers.remove());
    } else if (canTick() && (!hasInput() || dice.oneIn(readsPerTick))) {
      tick();
    } else {
      read();
    }
    if (outlet.isWriting() && !outlet.canWrite()) {
      attempt.note(Situation.ROUTER_STOPPED_BY_A_FULL_CHANNEL);
    }
  }

  final long sent() {
    return sent;
  }

  final boolean hasEnded() {
    return watermark == Long.MAX_VALUE;
  }

  final void send(long next) {
    if (next > sent) {
      sent = next;
      router.advance(next);
      outlet.broadcast(new Item.Watermark(next));
    }
  }

  /** Notes an event with the timestamp at which it should run, or be reported as late. */
  final void expect(Cue.Send send, boolean late) {
    receptions.add(new Reception(send, late, attempt.restored.restores + 1, 0, 0));
  }

  @Override
  public String toString() {
    return "router: sent %d, triggers %s, %s".formatted(sent, triggers, outlet);
  }

  private boolean hasInput() {
    return !hasEnded() && !attempt.inputPaused && !isPaused();
  }

  private boolean canTick() {
    return !hasEnded() && isTickDue();
  }

  private void read() throws Exception {
    Split split = dice.among(splits);
    List<Cue> cues = attempt.workload.splits.get(split.index);
    Cue cue = split.position < cues.size() ? cues.get(split.position++) : cues.get(cues.size() - 1);
    if (cue instanceof Cue.Send send) {
      onEvent(send);
      if (dice.oneIn(8)) {
        router.flush(); // Stands for a full bundle.
      }
      return;
    }
    split.watermark = ((Cue.Watermark) cue).timestamp();
    long least = splits.stream().mapToLong(each -> each.watermark).min().orElseThrow();
    if (least > watermark) {
      watermark = least;
      onWatermark(least);
      if (hasEnded()) {
        onEnd();
        send(Long.MAX_VALUE);
      }
    }
  }

  private void trigger(Item trigger) {
    if (trigger instanceof Item.Barrier barrier) {
      router.flush();
      Checkpoint checkpoint = attempt.coordinator.checkpoint(barrier);
      splits.forEach(split -> checkpoint.positions[split.index] = split.position);
      checkpoint.acknowledgeRouter(sent, receptions);
    }
    outlet.broadcast(trigger);
  }

  private void dispatch(ShardInput record) {
    if (record instanceof Bundle bundle) {
      long micros = bundle.arrival(0).micros();
      assertThat(micros).as("a router's next stamp").isGreaterThan(lastStampMicros);
      lastStampMicros = micros;
      for (; stamped < receptions.size(); stamped++) {
        Reception plain = receptions.get(stamped);
        receptions.set(
            stamped,
            new Reception(
                plain.send(), plain.late(), plain.attempt(), micros, bundle.arrival(0).router()));
      }
    }
    dispatcher.accept(record);
  }

  /** The clock may stand still, agree with another router's, or go back. */
  private long readClock() {
    clockMicros += dice.between(-clockStepMicros / 3, clockStepMicros);
    return clockMicros;
  }

  /** Routers need not agree on a policy. */
  private HomePolicy anyPolicy(int shards) {
    int only = dice.below(shards);
    return switch (dice.oneIn(4) ? dice.below(3) : attempt.usualPolicy) {
      case 0 -> new ContentionPolicy(shards, () -> dice.among(0, 1_000_000_000));
      case 1 -> (bundle, owners) -> IntStream.generate(() -> only).limit(bundle.size()).toArray();
      default ->
          (bundle, owners) ->
              IntStream.generate(() -> dice.below(shards)).limit(bundle.size()).toArray();
    };
  }

  private final class Split {
    final int index;
    int position;
    long watermark = Long.MIN_VALUE;

    Split(int index) {
      this.index = index;
      position = attempt.restored.positions[index];
    }
  }
}
