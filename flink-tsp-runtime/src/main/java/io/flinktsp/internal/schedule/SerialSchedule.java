package io.flinktsp.internal.schedule;

import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.txn.Worker;

/** One transaction after another, on the calling thread. */
final class SerialSchedule implements Schedule {
  private final Worker worker;
  private final ScheduleStatistics statistics = new ScheduleStatistics();

  SerialSchedule(Worker worker) {
    this.worker = worker;
  }

  @Override
  public void run(Wave wave) throws Exception {
    long start = System.nanoTime();
    worker.runAll(wave, 0, wave.size());
    statistics.countSerial(System.nanoTime() - start, true);
  }

  @Override
  public ScheduleStatistics statistics() {
    return statistics;
  }
}
