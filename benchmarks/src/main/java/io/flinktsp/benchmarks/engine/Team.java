package io.flinktsp.benchmarks.engine;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.txn.Worker;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** The threads of a scheme. They spin while they wait, as in the papers. */
record Team(List<Worker> workers, Coprocessor coprocessor) {
  private static final int SPINS_BEFORE_YIELDING = 10_000;

  int size() {
    return workers.size();
  }

  /** Runs a part on each thread, and returns when all have finished. */
  void run(Part part) throws Exception {
    AtomicIntegerArray finished = new AtomicIntegerArray(1);
    coprocessor.run(
        size(),
        (workerIndex, failed) -> {
          try {
            part.run(workerIndex, workers.get(workerIndex));
          } finally {
            finished.incrementAndGet(0);
          }
          if (workerIndex == 0) {
            await(finished, 0, size());
          }
        });
  }

  /** Waits until a counter has reached a value. Counters may wrap around. */
  @SuppressWarnings("ThreadPriorityCheck") // The thread waited for may need this core.
  static void await(AtomicIntegerArray counters, int counter, int value) {
    for (int spins = 0; counters.get(counter) - value < 0; spins++) {
      if (spins < SPINS_BEFORE_YIELDING) {
        Thread.onSpinWait();
      } else {
        Thread.yield();
      }
    }
  }

  interface Part {
    void run(int workerIndex, Worker worker) throws Exception;
  }
}
