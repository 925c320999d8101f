package io.flinktsp.internal.schedule.graph;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntUnaryOperator;

/**
 * Each worker goes down its own share of the strata, as far as what its next vertex needs has
 * finished. There is no barrier and no message; a worker looks for itself.
 *
 * <p>Of the vertices not taken, one in the lowest stratum leads its share, and all it needs is
 * taken. So somebody can always go on.
 */
final class DepthFirst implements Exploration {
  private final Dag dag;
  private final Participants participants;
  private final Buckets strata;

  /** Places in the strata, by worker. */
  private final Buckets shares;

  private final Counters taken;
  private final AtomicIntegerArray finished;
  private final IntUnaryOperator takeNext = this::takeNext;

  DepthFirst(Dag dag, Participants participants) {
    this.dag = dag;
    this.participants = participants;
    strata = dag.strata();
    int[] homes = new int[dag.size()];
    Arrays.setAll(homes, at -> participants.homeOf(dag.chain(strata.member(at))));
    shares = new Buckets(homes, homes.length, participants.count());
    taken = new Counters(participants.count(), 0);
    finished = new AtomicIntegerArray(dag.size());
  }

  @Override
  public int take(int worker) {
    return participants.search(worker, takeNext);
  }

  @Override
  public boolean finish(int worker, int vertex) {
    finished.set(vertex, 1);
    return true;
  }

  private int takeNext(int home) {
    while (true) {
      int count = taken.get(home);
      int at = shares.first(home) + count;
      int vertex = at == shares.end(home) ? Dag.NONE : strata.member(shares.member(at));
      if (vertex == Dag.NONE || !isReady(vertex)) {
        return Dag.NONE;
      }
      if (taken.compareAndSet(home, count, count + 1)) {
        return vertex;
      }
    }
  }

  private boolean isReady(int vertex) {
    for (int edge = dag.firstEdge(vertex); edge < dag.endEdge(vertex); edge++) {
      if (finished.get(dag.needed(edge)) == 0) {
        return false;
      }
    }
    return true;
  }
}
