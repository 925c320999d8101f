package io.flinktsp.internal.shard;

import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Post;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Keeps several shards from running past a follow-up that they have not heard of.
 *
 * <p>Only shard 0 schedules follow-ups that can need rows of others, so it alone knows how far that
 * is safe. It sends the stubs of its follow-ups, and says how far it has got with each round and
 * whenever it has caught up. The others release no further. That takes one message and no answer,
 * however far the frontier jumps.
 */
public final class Clearance {
  private final Backlog backlog;
  private final boolean leads;
  private final int shards;
  private final Post<LoopMessage> post;

  /** Taken only as they are needed: in arrival order, shard 0 may have started time afresh. */
  private final Queue<LoopMessage> unread = new ArrayDeque<>();

  private final List<LoopMessage> incomplete = new ArrayList<>();
  private boolean stubsSent;

  // The last that was said, or heard. No follow-up will be at or below what is complete.
  private long cleared;
  private long complete;

  Clearance(Backlog backlog, int self, int shards, Post<LoopMessage> post) {
    this.backlog = backlog;
    this.leads = self == 0;
    this.shards = shards;
    this.post = post;
    rewind();
  }

  void rewind() {
    cleared = Long.MIN_VALUE;
    complete = Long.MIN_VALUE;
    if (!leads) {
      tellBacklog();
    }
  }

  /**
   * Stubs count only from the next clearance on, since those of one round come in several parts.
   */
  void receive(LoopMessage message) {
    incomplete.add(message);
    if (message instanceof LoopMessage.Cleared) {
      unread.addAll(incomplete);
      incomplete.clear();
    }
  }

  void send(int shard, Bundle stubs) {
    stubsSent = true;
    post.send(shard, new LoopMessage.Scheduled(stubs));
  }

  /** Tells whether all follow-ups that the frontier releases are known to all shards. */
  boolean isSettled() {
    return complete >= backlog.releasedUpTo();
  }

  /** Call between rounds. Says or reads what is due, and tells whether there was anything. */
  boolean exchange() throws Exception {
    if (leads) {
      boolean due = backlog.isDrained() && !isSettled();
      if (due) {
        announce(new LoopMessage.Cleared(backlog.releasedUpTo(), true));
      }
      return due;
    }
    boolean due = !unread.isEmpty() && complete < backlog.frontier();
    while (!unread.isEmpty() && complete < backlog.frontier()) {
      LoopMessage message = unread.remove();
      if (message instanceof LoopMessage.Scheduled scheduled) {
        backlog.add(scheduled.stubs(), 0);
      } else {
        note((LoopMessage.Cleared) message);
        tellBacklog();
      }
    }
    return due;
  }

  /** Call when a round has been taken from the backlog. */
  void clearRound() {
    if (leads && (stubsSent || backlog.lastReleased() > cleared)) {
      announce(new LoopMessage.Cleared(backlog.lastReleased(), false));
    }
  }

  private void tellBacklog() {
    backlog.clearUpTo(cleared);
    backlog.timers().completeUpTo(complete);
  }

  private void announce(LoopMessage.Cleared news) {
    stubsSent = false;
    note(news);
    for (int shard = 1; shard < shards; shard++) {
      post.send(shard, news);
    }
  }

  private void note(LoopMessage.Cleared news) {
    cleared = Math.max(cleared, news.timestamp());
    complete = Math.max(complete, news.complete() ? news.timestamp() : news.timestamp() - 1);
  }
}
