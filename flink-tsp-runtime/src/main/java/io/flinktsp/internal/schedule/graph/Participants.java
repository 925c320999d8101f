package io.flinktsp.internal.schedule.graph;

import io.flinktsp.internal.coprocessor.WorkerPlacement;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntUnaryOperator;

/** Who takes part in running a wave, and whose work each may take. Any thread may call this. */
public final class Participants {
  private final WorkerPlacement placement;
  private final IntUnaryOperator hashOfChain;
  private final AtomicIntegerArray arrived;

  /** Takes a hash of each chain's row, which is the same in every wave. */
  public Participants(int count, WorkerPlacement placement, IntUnaryOperator hashOfChain) {
    this.placement = placement;
    this.hashOfChain = hashOfChain;
    arrived = new AtomicIntegerArray(count);
  }

  public int count() {
    return arrived.length();
  }

  /** From now on the worker answers for its own work. It must stay until all is done. */
  public void arrive(int worker) {
    arrived.set(worker, 1);
  }

  int homeOf(int chain) {
    return placement.homeOf(hashOfChain.applyAsInt(chain));
  }

  /**
   * Looks for a unit in the worker's own work, then in that of those it may help, nearest first.
   */
  int search(int worker, IntUnaryOperator takeFromHome) {
    int unit = takeFromHome.applyAsInt(worker);
    if (unit == Dag.NONE) {
      for (int home : placement.neighboursOf(worker)) {
        if (arrived.get(home) == 0 || placement.mayHelp(worker, home)) {
          unit = takeFromHome.applyAsInt(home);
          if (unit != Dag.NONE) {
            break;
          }
        }
      }
    }
    return unit;
  }
}
