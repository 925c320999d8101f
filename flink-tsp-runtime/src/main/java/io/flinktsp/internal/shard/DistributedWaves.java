package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.exchange.LoopMessage.Greeting;
import io.flinktsp.internal.exchange.LoopMessage.Stubs;
import io.flinktsp.internal.exchange.Neighbours;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.Splitter;
import io.flinktsp.internal.order.WaveRunner;
import io.flinktsp.internal.route.Anchoring;
import io.flinktsp.internal.store.MovedRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The waves of one shard among several, which are cut from one {@link Round} after another.
 *
 * <p>A restore drops all stubs, so a snapshot does not depend on the number of shards. Whoever
 * restores a transaction becomes its home, and sends new stubs, unless it belongs on another shard.
 * Rows whose keys have new bytes go to their new owners. No shard does anything else until all have
 * greeted it.
 */
public final class DistributedWaves implements WaveSource {
  /** Large enough that most watermarks release one round, which then ends alike on all shards. */
  public static final int ROUND_SIZE = 64 * 1024;

  /** Keeps what a large restore sends from piling up in another shard's inbox. */
  private static final int MAX_UNANSWERED = 32;

  private final int self;
  private final Placement placement;
  private final Post<LoopMessage> post;

  private final Backlog backlog;
  private final Restorer restorer;
  private final Splitter splitter;

  private final Flows flows;
  private final Round round;

  /** Null if no function schedules. */
  private final @Nullable Clearance clearance;

  private int greetings;
  private int unanswered;
  private boolean restoring = true;

  public DistributedWaves(
      Engine engine,
      Backlog backlog,
      Neighbours neighbours,
      int roundSize,
      LongSupplier clockNanos) {
    this.backlog = backlog;
    self = neighbours.self();
    placement = neighbours.placement();
    post = neighbours.post();
    flows = engine.flows();
    splitter = new Splitter(placement, flows);
    restorer = engine.restorer();
    round = new Round(engine, neighbours, roundSize, clockNanos);
    clearance =
        flows.hasSharedTimers() ? new Clearance(backlog, self, placement.shards(), post) : null;
    if ((clearance != null && self == 0) || flows.hasPartitionTimers()) {
      backlog.cutBy(flows.lookaheads(self == 0));
    }
  }

  @Override
  public void open(long frontier) {
    backlog.advance(frontier);
  }

  /** Takes a message from a shard, between steps. */
  public void receive(LoopMessage message) throws Exception {
    if (message instanceof Stubs stubs) {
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
    } else if (message instanceof LoopMessage.Scheduled || message instanceof LoopMessage.Cleared) {
      requireNonNull(clearance).receive(message);
    } else {
      round.receive(message);
    }
  }

  ExchangeStatistics statistics() {
    return round.statistics();
  }

  Waits waits() {
    return round.waits();
  }

  @Override
  public Backlog backlog() {
    return backlog;
  }

  @Override
  public boolean isSettled() {
    return isGreeted()
        && !round.isOpen()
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
    if (flows.isPartitioned(followUps.input())) {
      backlog.add(followUps, 0);
    } else {
      share(followUps, requireNonNull(clearance)::send);
    }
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
    return !round.isOpen();
  }

  @Override
  public boolean step(WaveRunner runner) throws Exception {
    if (restoring) {
      return restoreNext();
    }
    if (!isGreeted()) {
      return false;
    }
    if (!round.isOpen()) {
      boolean exchanged = clearance != null && clearance.exchange();
      if (!backlog.hasReleased()) {
        return exchanged;
      }
      round.begin(backlog);
      if (clearance != null) {
        clearance.clearRound();
      }
    }
    return round.step(runner);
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
        Anchoring.around((all, unused) -> here, flows, placement, bundle.input())
            .homesOf(bundle, owners);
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

  private boolean isGreeted() {
    return greetings == placement.shards();
  }
}
