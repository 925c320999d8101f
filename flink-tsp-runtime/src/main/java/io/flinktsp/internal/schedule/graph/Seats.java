package io.flinktsp.internal.schedule.graph;

import io.flinktsp.internal.coprocessor.Seating;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntUnaryOperator;

/** Who takes part in running a wave, and whose work each may take. Any thread may call this. */
public final class Seats {
  private final Seating seating;
  private final IntUnaryOperator hashOfChain;
  private final AtomicIntegerArray arrived;

  /** Takes a hash of each chain's row, which is the same in every wave. */
  public Seats(int count, Seating seating, IntUnaryOperator hashOfChain) {
    this.seating = seating;
    this.hashOfChain = hashOfChain;
    arrived = new AtomicIntegerArray(count);
  }

  public int count() {
    return arrived.length();
  }

  /** From now on the seat answers for its own work. It must stay until all is done. */
  public void arrive(int seat) {
    arrived.set(seat, 1);
  }

  int homeOf(int chain) {
    return seating.homeOf(hashOfChain.applyAsInt(chain));
  }

  /** Asks the seat's own supply for a unit, and then the others that it may, nearest first. */
  int search(int seat, IntUnaryOperator supplyOfHome) {
    int unit = supplyOfHome.applyAsInt(seat);
    if (unit == Dag.NONE) {
      for (int home : seating.neighboursOf(seat)) {
        if (arrived.get(home) == 0 || seating.mayHelp(seat, home)) {
          unit = supplyOfHome.applyAsInt(home);
          if (unit != Dag.NONE) {
            break;
          }
        }
      }
    }
    return unit;
  }
}
