package io.flinktsp.internal.engine;

/**
 * Starts each wave serially and looks at the clock after 1, 2, 4 and so on transactions. Once they
 * prove costly, it hands the rest to all workers.
 */
final class AdaptiveSchedule implements Schedule {
  /** Less than this is no fair sample, and no more than waking a helper costs. */
  private static final long MIN_WORK_NANOS = 100_000;

  /** What a transaction, and each of its rows, must cost to repay chains and the trip to a core. */
  private static final long BREAK_EVEN_NANOS = 200;

  private final Worker worker;
  private final GraphSchedule graphs;

  AdaptiveSchedule(Worker worker, GraphSchedule graphs) {
    this.worker = worker;
    this.graphs = graphs;
  }

  @Override
  public Logbook logbook() {
    return graphs.logbook();
  }

  @Override
  public void run(Wave wave) throws Exception {
    long start = System.nanoTime();
    int position = 0;
    while (position < wave.size()) {
      for (int end = Math.min(wave.size(), 2 * position + 1); position < end; position++) {
        worker.run(wave, position);
      }
      long nanos = System.nanoTime() - start;
      if (nanos > MIN_WORK_NANOS
          && nanos > BREAK_EVEN_NANOS * (position + wave.firstAccess(position))
          && nanos / position * (wave.size() - position - 1) > MIN_WORK_NANOS) {
        graphs.run(wave, position, 0);
        return;
      }
    }
  }
}
