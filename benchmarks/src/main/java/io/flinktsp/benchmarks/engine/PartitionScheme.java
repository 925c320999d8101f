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
        (workerIndex, worker) -> {
          for (int position = 0; position < wave.size(); position++) {
            long involved = workersOf(wave, position);
            if (involved == 1L << workerIndex) {
              worker.run(wave, position);
            } else if ((involved >>> workerIndex & 1) != 0) {
              runTogether(wave, position, involved, workerIndex, worker, reached);
            }
          }
        });
  }

  private static void runTogether(
      Wave wave,
      int position,
      long involved,
      int workerIndex,
      Worker worker,
      AtomicIntegerArray reached)
      throws Exception {
    int runner = Long.numberOfTrailingZeros(involved);
    if (workerIndex != runner) {
      reached.setRelease(SPACING * workerIndex, position);
      Team.await(reached, SPACING * runner, position + 1);
      return;
    }
    for (long others = involved & (involved - 1); others != 0; others &= others - 1) {
      Team.await(reached, SPACING * Long.numberOfTrailingZeros(others), position);
    }
    worker.run(wave, position);
    reached.setRelease(SPACING * workerIndex, position + 1);
  }

  private long workersOf(Wave wave, int position) {
    Bundle bundle = wave.bundle(position);
    int index = wave.index(position);
    long involved = 0;
    for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
      involved |= 1L << (knobs.partitionOf(bundle.keys().code(key)) % team.size());
    }
    return involved == 0 ? 1 : involved;
  }
}
