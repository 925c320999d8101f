package io.flinktsp.internal.schedule.graph;

import java.util.concurrent.atomic.AtomicIntegerArray;

/** Each vertex counts what it still needs, and whoever counts it down to 0 makes it ready. */
final class NonStructured implements Exploration {
  private final Dag dag;
  private final Seats seats;
  private final Buckets edgesByNeed;
  private final int[] waiters;
  private final AtomicIntegerArray missing;
  private final WorkQueues ready;

  /** What each seat has kept back to run next, so that a chain stays on its core. */
  private final Counters kept;

  NonStructured(Dag dag, Seats seats) {
    this.dag = dag;
    this.seats = seats;
    edgesByNeed = dag.edgesByNeed();
    waiters = dag.waiters();
    missing = new AtomicIntegerArray(dag.size());
    ready = new WorkQueues(seats, dag.size());
    kept = new Counters(seats.count(), Dag.NONE);
    for (int vertex = dag.size() - 1; vertex >= 0; vertex--) {
      missing.setPlain(vertex, dag.endEdge(vertex) - dag.firstEdge(vertex));
      if (missing.getPlain(vertex) == 0) {
        ready.add(seats.homeOf(dag.chain(vertex)), vertex);
      }
    }
  }

  @Override
  public int take(int seat) {
    int vertex = kept.replace(seat, Dag.NONE);
    return vertex != Dag.NONE ? vertex : ready.take(seat);
  }

  @Override
  public boolean finish(int seat, int vertex) {
    boolean offered = false;
    for (int at = edgesByNeed.end(vertex) - 1; at >= edgesByNeed.first(vertex); at--) {
      int waiter = waiters[edgesByNeed.member(at)];
      if (missing.decrementAndGet(waiter) == 0) {
        int home = seats.homeOf(dag.chain(waiter));
        int spare = home == seat ? kept.replace(seat, waiter) : waiter;
        if (spare != Dag.NONE) {
          ready.add(home, spare);
          offered = true;
        }
      }
    }
    return offered;
  }
}
