package io.flinktsp.internal.schedule;

import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.txn.Worker;

/**
 * Starts each wave serially and looks at the clock after 1, 3, 7 and so on transactions. Once they
 * prove costly, it hands the rest to all workers.
 */
final class AdaptiveSchedule implements Schedule {
  private final Worker worker;
  private final GraphSchedule graphs;
  private final Payoff payoff = new Payoff();

  AdaptiveSchedule(Worker worker, GraphSchedule graphs) {
    this.worker = worker;
    this.graphs = graphs;
  }

  @Override
  public void run(Wave wave) throws Exception {
    payoff.beginWave();
    long start = System.nanoTime();
    long now = start;
    // One costly stretch may be a pause of the JVM, so it takes two to leave the serial loop.
    double earlierNanos = payoff.isInGraphs() ? Double.MAX_VALUE : 0;
    for (int from = 0, to; from < wave.size(); from = to) {
      to = Math.min(wave.size(), 2 * from + 1);
      long stretchStart = now;
      worker.runAll(wave, from, to);
      now = System.nanoTime();
      double stretchNanos = (double) (now - stretchStart) / stepsIn(wave, from, to);
      double nanos = Math.min(earlierNanos, stretchNanos);
      long stepsLeft = stepsIn(wave, to, wave.size());
      if (now - start > GraphSchedule.MIN_SHARED_NANOS
          && payoff.favoursGraph(nanos)
          && to < wave.size() - 1
          && nanos * (double) stepsLeft > GraphSchedule.MIN_SHARED_NANOS) {
        statistics().countSerial(now - start, false);
        graphs.run(
            wave,
            to,
            nanos * (double) stepsLeft / Math.max(1, wave.accesses() - wave.firstAccess(to)));
        payoff.countGraphWave(nanos, (double) (System.nanoTime() - now) / (double) stepsLeft);
        return;
      }
      earlierNanos = stretchNanos;
    }
    statistics().countSerial(now - start, true);
    payoff.countSerialWave();
  }

  @Override
  public ScheduleStatistics statistics() {
    return graphs.statistics();
  }

  @Override
  public void close() {
    graphs.close();
  }

  /** Counts transactions and their rows, as each adds to the cost of a graph. */
  private static int stepsIn(Wave wave, int from, int to) {
    return to - from + wave.firstAccess(to) - wave.firstAccess(from);
  }
}
