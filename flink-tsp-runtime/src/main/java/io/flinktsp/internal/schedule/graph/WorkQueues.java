package io.flinktsp.internal.schedule.graph;

import java.util.function.IntUnaryOperator;

/**
 * The ready units, in a stack for each worker. Any thread may add and take.
 *
 * <p>The newest goes first, as it continues a chain whose rows are still in a cache, and long
 * chains are what a wave waits for. A unit is added only once, so a stack's top never comes back
 * and one compare-and-set is enough.
 */
public final class WorkQueues {
  private final Participants participants;
  private final Counters tops;
  private final int[] below;
  private final IntUnaryOperator pop = this::pop;

  public WorkQueues(Participants participants, int units) {
    this.participants = participants;
    tops = new Counters(participants.count(), Dag.NONE);
    below = new int[units];
  }

  public void add(int home, int unit) {
    do {
      below[unit] = tops.get(home);
    } while (!tops.compareAndSet(home, below[unit], unit));
  }

  /** Returns one of the worker's own units, or else steals one, or returns {@link Dag#NONE}. */
  public int take(int worker) {
    return participants.search(worker, pop);
  }

  private int pop(int home) {
    int top = tops.get(home);
    while (top != Dag.NONE && !tops.compareAndSet(home, top, below[top])) {
      top = tops.get(home);
    }
    return top;
  }
}
