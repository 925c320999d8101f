package io.flinktsp.internal.schedule;

import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.txn.Worker;

/**
 * Runs each transaction that declares nothing by itself, on the shard's own thread, and leaves the
 * stretches between them to another schedule.
 */
public final class ExclusiveSchedule implements Schedule {
  /** A shorter stretch is not worth a wave of its own. */
  private static final int LEAST_SHARED = 8;

  private final Worker worker;
  private final Schedule others;

  public ExclusiveSchedule(Worker worker, Schedule others) {
    this.worker = worker;
    this.others = others;
  }

  @Override
  public void run(Wave wave) throws Exception {
    for (int from = 0, to; from < wave.size(); from = to + 1) {
      to = from;
      while (to < wave.size() && !worker.runsAlone(wave.bundle(to).input())) {
        to++;
      }
      if (to - from < LEAST_SHARED) {
        worker.runAll(wave, from, to);
      } else {
        Wave part = wave.part(from, to);
        others.run(part);
        wave.takeOutputs(part, from);
      }
      if (to < wave.size()) {
        worker.run(wave, to);
      }
    }
  }

  @Override
  public ScheduleStatistics statistics() {
    return others.statistics();
  }

  @Override
  public void close() {
    others.close();
  }
}
