package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.log.BlockReader;
import io.flinktsp.internal.log.Command;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.txn.Effects;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs a command log on a restored store, one transaction at a time and with no frontier, so that
 * it follows the log even where time went back. Events come from the log. All else is worked out
 * again, and must match it.
 */
public final class Replay implements AutoCloseable {
  private final Definition definition;
  private final Engine engine;
  private final ShardStore store;

  /** Null if no function schedules. */
  private final @Nullable FollowUps scheduled;

  /**
   * Those that an earlier format has stored as unreleased transactions, and the timer that is next.
   */
  private final Backlog followUps;

  private final Wave wave = new Wave(1);
  private final Queue<Effects.Run> triggered = new ArrayDeque<>();
  private long frontier;
  private long replayed;

  /** Makes a replay, which is then {@linkplain #open opened}, and which closes the engine. */
  public Replay(Definition definition, Serializers serializers, Engine engine, ShardStore store) {
    this.definition = definition;
    this.engine = engine;
    this.store = store;
    scheduled = engine.followUps();
    followUps =
        new Backlog(serializers, store, definition.settings().memory().unreleasedBytesHere(1));
  }

  /** Keeps the stored follow-ups. The stored events are in the log, if they have run. */
  public void open() throws Exception {
    engine.open();
    engine.declarers().open();
    frontier = store.restoreFrontier();
    for (MovedRows moved = store.nextMoved(); moved != null; moved = store.nextMoved()) {
      engine.restorer().adopt(moved);
    }
    for (Bundle stored = store.nextRestored(); stored != null; stored = store.nextRestored()) {
      Bundle kept = new Bundle(stored.input(), 0, 0);
      for (int index = 0; index < stored.size(); index++) {
        if (stored.arrival(index).isFollowUp()) {
          kept.add(stored, index, stored.event(index));
        }
      }
      followUps.add(engine.restorer().declare(kept), 0);
    }
    store.finishRestore(frontier);
    if (scheduled != null) {
      scheduled.timers().open(followUps, true);
    }
    followUps.advance(Long.MAX_VALUE);
  }

  /** Runs a block's commands, or throws at the first that does not come out as it did. */
  public void run(BlockReader block) throws Exception {
    for (Command command = block.next(); command != null; command = block.next()) {
      String name = block.functionOf(command);
      String found =
          command.origin() == Command.Origin.TRIGGERED
              ? nextTriggered(command.timestamp())
              : runNext(block, command);
      String logged = describe(name, command.timestamp(), command.status());
      if (!found.equals(logged)) {
        throw diverged(logged, found);
      }
      frontier = command.timestamp();
      replayed++;
    }
  }

  /** Brings the store up to date, with the last command's timestamp as its frontier. */
  public void finish() throws Exception {
    checkNoneTriggered("its end");
    followUps.rewind();
    followUps.advance(frontier);
    if (scheduled != null) {
      store.saveTimers(scheduled.timers().save(followUps));
    }
    for (TableStore cache : engine.tables()) {
      cache.save();
    }
    followUps.save();
  }

  @Override
  public void close() throws Exception {
    engine.close();
  }

  private String nextTriggered(long timestamp) {
    Effects.Run run = triggered.poll();
    return run == null
        ? "no triggered transaction"
        : describe(nameOf(run.function()), timestamp, run.status());
  }

  private String runNext(BlockReader block, Command command) throws Exception {
    checkNoneTriggered("no more triggered transactions");
    if (command.origin() == Command.Origin.SCHEDULED) {
      if (scheduled != null) {
        takeTimer(scheduled, engine.flows().indexOf(block.functionOf(command)));
      }
      followUps.release(wave, Integer.MAX_VALUE);
      if (wave.size() == 0) {
        return "no follow-up";
      }
    } else {
      int function = engine.flows().indexOf(block.functionOf(command));
      if (function == Flows.NONE) {
        return "no such function among those given";
      }
      Object event = requireNonNull(block.eventOf(command));
      Bundle bundle = new Bundle(function, 1, 4);
      if (!engine.declarers().of(function).declare(event, command.timestamp(), bundle.keys())) {
        return "the event skipped";
      }
      bundle.add(command.timestamp(), 0, event);
      wave.reset(1);
      wave.add(bundle.seal(new Arrival(0, 0, 0)), 0);
    }
    LocalWaves.findSlots(wave, engine.tables());
    engine.run(wave);
    if (scheduled != null) {
      scheduled.collect(wave, 0, 1);
      scheduled.storeAll();
    }
    for (TableStore cache : engine.tables()) {
      cache.trim();
    }
    if (block.isComplete() && wave.output(0) instanceof Effects effects) {
      effects.runs().stream().skip(1).forEach(triggered::add);
    }
    return describe(
        nameOf(wave.bundle(0).input()), wave.bundle(0).timestamp(wave.index(0)), wave.status(0));
  }

  /**
   * Takes out the next timer unless something precedes it. A drain passes over the cyclic ones that
   * the log does not have.
   */
  private void takeTimer(FollowUps from, int logged) throws Exception {
    Predicate<TimerQueue.Timer> mayHaveRun =
        timer -> !timer.queue().isCyclic() || timer.queue().function == logged;
    for (TimerQueue.Timer next = from.timers().first(mayHaveRun);
        next != null && !followUps.hasUpTo(next.timestamp());
        next = from.timers().first(mayHaveRun)) {
      for (Bundle bundle : from.take(next)) {
        followUps.add(bundle, 0);
      }
    }
  }

  private void checkNoneTriggered(String logged) {
    if (!triggered.isEmpty()) {
      throw diverged(logged, nextTriggered(frontier));
    }
  }

  private IllegalStateException diverged(String logged, String found) {
    return new IllegalStateException(
        ("The replay of '%s' has left the log after %d commands: the log has %s, and the replay has %s."
                + " The functions must be deterministic, and those that the job had.")
            .formatted(definition.name(), replayed, logged, found));
  }

  private String nameOf(int function) {
    return definition.functions().get(function).name();
  }

  private static String describe(String function, long timestamp, Outcome.Status status) {
    return "'" + function + "' " + status + " at " + timestamp;
  }
}
