package io.flinktsp.benchmarks.engine;

import io.flinktsp.examples.workloads.Knobs;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.Schedule;
import io.flinktsp.internal.txn.Worker;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * PAT: each thread has a partition of the keys and runs its transactions in order. One that spans
 * partitions is run by the lowest of their threads, while the others wait for it.
 */
final class PartitionScheme implements Schedule {
  /** Keeps each thread's counter on a cache line of its own. */
  private static final int SPACING = 32;

  private final Team team;
  private final Knobs knobs;

  PartitionScheme(Team team, Knobs knobs) {
    if (team.size() > Long.SIZE) {
      throw new IllegalArgumentException("PAT runs on at most " + Long.SIZE + " workers");
    }
    this.team = team;
    this.knobs = knobs;
  }

  @Override
  public void run(Wave wave) throws Exception {
    // For each thread, the position before which it has finished all of its transactions.
    AtomicIntegerArray reached = new AtomicIntegerArray(SPACING * team.size());
    team.run(
        (seat, worker) -> {
          for (int position = 0; position < wave.size(); position++) {
            long seats = seatsOf(wave, position);
            if (seats == 1L << seat) {
              worker.run(wave, position);
            } else if ((seats >>> seat & 1) != 0) {
              runTogether(wave, position, seats, seat, worker, reached);
            }
          }
        });
  }

  private static void runTogether(
      Wave wave, int position, long seats, int seat, Worker worker, AtomicIntegerArray reached)
      throws Exception {
    int runner = Long.numberOfTrailingZeros(seats);
    if (seat != runner) {
      reached.setRelease(SPACING * seat, position);
      Team.await(reached, SPACING * runner, position + 1);
      return;
    }
    for (long others = seats & (seats - 1); others != 0; others &= others - 1) {
      Team.await(reached, SPACING * Long.numberOfTrailingZeros(others), position);
    }
    worker.run(wave, position);
    reached.setRelease(SPACING * seat, position + 1);
  }

  private long seatsOf(Wave wave, int position) {
    Bundle bundle = wave.bundle(position);
    int index = wave.index(position);
    long seats = 0;
    for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
      seats |= 1L << (knobs.partitionOf(bundle.keys().code(key)) % team.size());
    }
    return seats == 0 ? 1 : seats;
  }
}
