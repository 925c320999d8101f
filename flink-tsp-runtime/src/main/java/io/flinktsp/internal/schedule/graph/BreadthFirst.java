package io.flinktsp.internal.schedule.graph;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Stratum by stratum: whoever finishes the last vertex of one opens the next. Edges cost nothing.
 */
final class BreadthFirst implements Exploration {
  private final Dag dag;
  private final Participants participants;
  private final Buckets strata;
  private final WorkQueues ready;
  private final AtomicInteger unfinished = new AtomicInteger();

  /** Belongs to whoever has just counted {@link #unfinished} down to 0. */
  private int nextStratum;

  BreadthFirst(Dag dag, Participants participants) {
    this.dag = dag;
    this.participants = participants;
    strata = dag.strata();
    ready = new WorkQueues(participants, dag.size());
    openNext();
  }

  @Override
  public int take(int worker) {
    return ready.take(worker);
  }

  @Override
  public boolean finish(int worker, int vertex) {
    return unfinished.decrementAndGet() == 0 && openNext();
  }

  private boolean openNext() {
    if (nextStratum == strata.count()) {
      return false;
    }
    int stratum = nextStratum++;
    unfinished.set(strata.end(stratum) - strata.first(stratum));
    for (int at = strata.end(stratum) - 1; at >= strata.first(stratum); at--) {
      int vertex = strata.member(at);
      ready.add(participants.homeOf(dag.chain(vertex)), vertex);
    }
    return true;
  }
}
