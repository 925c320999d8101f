package io.flinktsp.internal.schedule;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.txn.Worker;
import java.util.List;

/** A way to spread a wave over workers. Every schedule gives the result of the serial one. */
public interface Schedule extends AutoCloseable {
  /** Runs all of the wave, and returns when each transaction has its output. */
  void run(Wave wave) throws Exception;

  /** Returns what the schedule has done so far, if it keeps count. */
  default ScheduleStatistics statistics() {
    return new ScheduleStatistics();
  }

  @Override
  default void close() {}

  /** Returns the plain loop. */
  static Schedule serial(Worker worker) {
    return new SerialSchedule(worker);
  }

  /** Returns the schedule that the settings ask for. The first worker is the caller's own. */
  static Schedule of(Settings settings, List<Worker> workers, Coprocessor coprocessor) {
    GraphSchedule graphs = new GraphSchedule(settings, workers, coprocessor);
    return switch (settings.schedule()) {
      case SERIAL -> serial(workers.get(0));
      case GRAPH -> graphs;
      case ADAPTIVE ->
          workers.size() == 1
              ? serial(workers.get(0))
              : new AdaptiveSchedule(workers.get(0), graphs);
    };
  }
}
