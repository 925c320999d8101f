package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.exchange.Lending;
import io.flinktsp.internal.exchange.LoanBatch;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.exchange.LoopMessage.Greeting;
import io.flinktsp.internal.exchange.LoopMessage.Stubs;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.Splitter;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.order.WaveRunner;
import io.flinktsp.internal.route.Anchoring;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The waves of one shard among several, which {@link Lending} cuts from round after round.
 *
 * <p>A restore drops all stubs, so a snapshot does not depend on the number of shards. Whoever
 * restores a transaction becomes its home, and sends new stubs, unless it belongs on another shard.
 * Rows whose keys have new bytes go to their new owners. No shard does anything else until all have
 * greeted it.
 */
public final class DistributedWaves implements WaveSource {
  /** Large enough that most watermarks release one round, which then ends alike on all shards. */
  public static final int ROUND_SIZE = 16 * 1024;

  private static final int MAX_ROUND_ACCESSES = 256 * 1024;

  /** How long a wave may keep a row from another shard, for each worker that it has to feed. */
  private static final long HURRIED_NANOS_PER_WORKER = 250_000;

  /** While much is ready here, much is ready elsewhere too, and each message costs all shards. */
  private static final int WAVES_PER_READY_SET = 8;

  /** Keeps what a large restore sends from piling up in another shard's inbox. */
  private static final int MAX_UNANSWERED = 32;

  private final int self;
  private final Placement placement;
  private final Post<LoopMessage> post;
  private final LongSupplier clockNanos;
  private final TableStore[] tables;
  private final long hurriedNanos;
  private final Backlog backlog;
  private final Restorer restorer;
  private final Splitter splitter;
  private final Lending lending;
  private final List<UnaryOperator<Object>> eventCopiers;
  private final Flows flows;
  private final Wave round;
  private final Wave wave;

  /** Null if no function schedules. */
  private final @Nullable Clearance clearance;

  private int hurriedSize = 1;
  private int greetings;
  private int unanswered;
  private boolean restoring = true;

  public DistributedWaves(
      Engine engine,
      Backlog backlog,
      int self,
      Placement placement,
      int roundSize,
      LongSupplier clockNanos,
      Post<LoopMessage> post) {
    this.backlog = backlog;
    this.self = self;
    splitter = new Splitter(placement);
    this.placement = placement;
    this.post = post;
    this.clockNanos = clockNanos;
    tables = engine.tables();
    restorer = engine.restorer();
    hurriedNanos = HURRIED_NANOS_PER_WORKER * engine.workers();
    lending = new Lending(self, placement, tables, engine.fetchSize(), engine.batchBytes(), post);
    eventCopiers = engine.eventCopiers();
    flows = engine.flows();
    round = new Wave(roundSize);

    clearance =
        engine.flows().hasFollowUps()
            ? new Clearance(backlog, self, placement.shards(), post)
            : null;
    if (clearance != null && self == 0) {
      backlog.cutBy(flows.lookaheads());
    }
    wave = new Wave(Math.min(roundSize, LocalWaves.MAX_WAVE_SIZE));
  }

  @Override
  public void open(long frontier) {
    backlog.advance(frontier);
  }

  /** Takes a message from a shard, between steps. */
  public void receive(LoopMessage message) throws Exception {
    if (message instanceof LoanBatch batch) {
      lending.receive(batch);
    } else if (message instanceof LoopMessage.Fetch fetch) {
      lending.receive(fetch);
    } else if (message instanceof LoopMessage.Fetched fetched) {
      lending.receive(fetched);
    } else if (message instanceof Stubs stubs) {
      backlog.add(stubs.bundle(), 0);
      post.send(stubs.sender(), new LoopMessage.Taken());
    } else if (message instanceof LoopMessage.Handover handover) {
      restorer.adopt(handover.moved());
      post.send(handover.sender(), new LoopMessage.Taken());
    } else if (message instanceof LoopMessage.Taken) {
      unanswered--;
    } else if (message instanceof Greeting greeting) {
      backlog.advance(greeting.frontier());
      backlog.restoreReads(greeting.reads());
      greetings++;
    } else {
      requireNonNull(clearance).receive(message);
    }
  }

  /** Returns how many times this shard has lent a row. */
  public long loans() {
    return lending.loans();
  }

  @Override
  public Backlog backlog() {
    return backlog;
  }

  @Override
  public boolean isSettled() {
    return isGreeted()
        && !lending.isOpen()
        && backlog.isDrained()
        && (clearance == null || clearance.isSettled());
  }

  @Override
  public boolean isRestored() {
    return isGreeted();
  }

  @Override
  public boolean keepsTimers() {
    return self == 0;
  }

  @Override
  public void admit(Bundle followUps) throws Exception {
    share(followUps, requireNonNull(clearance)::send);
  }

  @Override
  public void rewind() {
    backlog.rewind();
    if (clearance != null) {
      clearance.rewind();
    }
  }

  @Override
  public boolean hasRunAllTaken() {
    return !lending.isOpen();
  }

  @Override
  public boolean step(WaveRunner runner) throws Exception {
    if (restoring) {
      return restoreNext();
    }
    if (!isGreeted()) {
      return false;
    }
    if (!lending.isOpen()) {
      boolean exchanged = clearance != null && clearance.exchange();
      if (!backlog.hasReleased()) {
        return exchanged;
      }
      backlog.release(round, MAX_ROUND_ACCESSES);
      if (clearance != null) {
        clearance.clearRound();
      }
      lending.begin(round);
    }
    lending.send(); // Before running anything, or the shards would take turns.
    boolean ran = lending.hasReady();
    if (ran) {
      runWave(runner);
    } else {
      ran = lending.runTentative(wave, eventCopiers, runner);
    }
    lending.send();
    if (!lending.tryEnd()) {
      return ran;
    }
    round.reset(0);
    for (TableStore store : tables) {
      store.trim();
    }
    return true;
  }

  private boolean restoreNext() throws Exception {
    if (unanswered >= MAX_UNANSWERED) {
      return false;
    }
    MovedRows moved = restorer.nextMoved();
    if (moved != null) {
      handOver(moved);
      return true;
    }
    Bundle bundle = backlog.takeRestored();
    if (bundle != null) {
      share(restorer.declare(bundle), this::sendStubs);

      return true;
    }
    if (unanswered > 0) {
      return false;
    }
    restoring = false;
    // Its greeting to itself shows the shard that its own tail has found it.
    for (int shard = 0; shard < placement.shards(); shard++) {
      post.send(shard, new Greeting(backlog.frontier(), backlog.reads()));
    }
    return true;
  }

  /**
   * Gives transactions their homes, which is this shard unless they belong elsewhere, and keeps its
   * part.
   */
  private void share(Bundle bundle, Post<Bundle> others) throws Exception {
    int[] owners = splitter.ownersOf(bundle);
    int[] here = new int[bundle.size()];
    Arrays.fill(here, self);
    int[] homes =
        Anchoring.around((all, unused) -> here, flows, bundle.input()).homesOf(bundle, owners);
    List<Bundle> own = new ArrayList<>();
    splitter.split(
        bundle,
        owners,
        homes,
        (shard, part) -> {
          if (shard == self) {
            own.add(part);
          } else {
            others.send(shard, part);
          }
        });
    for (Bundle part : own) {
      backlog.add(part, 0);
    }
  }

  private void handOver(MovedRows moved) throws Exception {
    List<MovedRows> parts = restorer.split(moved, placement);
    for (int shard = 0; shard < parts.size(); shard++) {
      if (shard == self) {
        restorer.adopt(parts.get(shard));
      } else if (parts.get(shard).rows().size() > 0) {
        unanswered++;
        post.send(shard, new LoopMessage.Handover(self, parts.get(shard)));
      }
    }
  }

  private void sendStubs(int shard, Bundle part) {
    unanswered++;
    post.send(shard, new Stubs(self, part));
  }

  private void runWave(WaveRunner runner) throws Exception {
    lending.takeWave(wave, Math.max(hurriedSize, lending.readyCount() / WAVES_PER_READY_SET));
    long start = clockNanos.getAsLong();
    do {
      runner.run(wave);
    } while (wave.isPaused());
    long nanos = Math.max(1, clockNanos.getAsLong() - start);
    hurriedSize = (int) Math.min(LocalWaves.MAX_WAVE_SIZE, 1 + hurriedNanos * wave.size() / nanos);
    wave.reset(0);
  }

  private boolean isGreeted() {
    return greetings == placement.shards();
  }
}
