package io.flinktsp.internal.schedule.graph;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntUnaryOperator;

/**
 * Each seat goes down its own share of the strata, as far as what its next vertex needs has
 * finished. There is no barrier and no message; a seat looks for itself.
 *
 * <p>Of the vertices not taken, one in the lowest stratum leads its share, and all it needs is
 * taken. So somebody can always go on.
 */
final class DepthFirst implements Exploration {
  private final Dag dag;
  private final Seats seats;
  private final Buckets strata;

  /** Places in the strata, by seat. */
  private final Buckets shares;

  private final Counters taken;
  private final AtomicIntegerArray finished;
  private final IntUnaryOperator takeNext = this::takeNext;

  DepthFirst(Dag dag, Seats seats) {
    this.dag = dag;
    this.seats = seats;
    strata = dag.strata();
    int[] homes = new int[dag.size()];
    Arrays.setAll(homes, at -> seats.homeOf(dag.chain(strata.member(at))));
    shares = new Buckets(homes, homes.length, seats.count());
    taken = new Counters(seats.count(), 0);
    finished = new AtomicIntegerArray(dag.size());
  }

  @Override
  public int take(int seat) {
    return seats.search(seat, takeNext);
  }

  @Override
  public boolean finish(int seat, int vertex) {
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
