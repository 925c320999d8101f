package io.flinktsp.benchmarks.engine;

import io.flinktsp.examples.workloads.Knobs;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.Schedule;
import io.flinktsp.internal.shard.Engine;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.txn.Worker;
import java.util.List;

/** The ways to run a wave that are compared. */
public enum Scheme {
  /** The library's default. */
  TSP,
  /** A plain loop on one thread. */
  SERIAL,
  /** Two-phase locking, with locks requested in timestamp order. */
  LOCK,
  /** The same with versions, so that a read holds up no write. */
  MVLK,
  /** S-Store's: one transaction at a time in each partition. */
  PAT,
  /** No order at all. An upper bound, with wrong results. */
  NO_LOCK;

  Engine.ScheduleFactory factory(List<TableStore> tables, Knobs knobs) {
    return (settings, workers, coprocessor) -> {
      Team team = new Team(workers, coprocessor);
      return switch (this) {
        case TSP -> Schedule.of(settings, workers, coprocessor);
        case SERIAL -> Schedule.serial(workers.get(0));
        case LOCK -> new LockScheme(team, tables.size(), knobs.keys());
        case MVLK -> new VersionScheme(team, tables, knobs.keys());
        case PAT -> new PartitionScheme(team, knobs);
        case NO_LOCK ->
            wave ->
                team.run((workerIndex, worker) -> runUnordered(wave, team, workerIndex, worker));
      };
    };
  }

  private static void runUnordered(Wave wave, Team team, int workerIndex, Worker worker)
      throws Exception {
    int end = wave.size() * (workerIndex + 1) / team.size();
    for (int position = wave.size() * workerIndex / team.size(); position < end; position++) {
      worker.run(wave, position);
    }
  }
}
