package io.flinktsp.internal.schedule.graph;

import java.util.concurrent.atomic.AtomicIntegerArray;

/** Each vertex counts what it still needs, and whoever counts it down to 0 makes it ready. */
final class NonStructured implements Exploration {
  private final Dag dag;
  private final Participants participants;
  private final Buckets edgesByNeed;
  private final int[] waiters;
  private final AtomicIntegerArray missing;
  private final WorkQueues ready;

  /** What each worker has kept back to run next, so that a chain stays on its core. */
  private final Counters kept;

  NonStructured(Dag dag, Participants participants) {
    this.dag = dag;
    this.participants = participants;
    edgesByNeed = dag.edgesByNeed();
    waiters = dag.waiters();
    missing = new AtomicIntegerArray(dag.size());
    ready = new WorkQueues(participants, dag.size());
    kept = new Counters(participants.count(), Dag.NONE);
    for (int vertex = dag.size() - 1; vertex >= 0; vertex--) {
      missing.setPlain(vertex, dag.endEdge(vertex) - dag.firstEdge(vertex));
      if (missing.getPlain(vertex) == 0) {
        ready.add(participants.homeOf(dag.chain(vertex)), vertex);
      }
    }
  }

  @Override
  public int take(int worker) {
    int vertex = kept.replace(worker, Dag.NONE);
    return vertex != Dag.NONE ? vertex : ready.take(worker);
  }

  @Override
  public boolean finish(int worker, int vertex) {
    boolean offered = false;
    for (int at = edgesByNeed.end(vertex) - 1; at >= edgesByNeed.first(vertex); at--) {
      int waiter = waiters[edgesByNeed.member(at)];
      if (missing.decrementAndGet(waiter) == 0) {
        int home = participants.homeOf(dag.chain(waiter));
        int spare = home == worker ? kept.replace(worker, waiter) : waiter;
        if (spare != Dag.NONE) {
          ready.add(home, spare);
          offered = true;
        }
      }
    }
    return offered;
  }
}
