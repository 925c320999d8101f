package io.flinktsp.benchmarks.engine;

import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.Schedule;
import io.flinktsp.internal.txn.Worker;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * What LOCK and MVLK share. Threads take transactions in turn. A counter lets one at a time, in
 * timestamp order, insert its locks; it then waits for them to be granted, runs, and releases them.
 */
abstract class OrderedScheme implements Schedule {
  private final Team team;
  private final int keysPerTable;

  /** For each access, the number of its row among all tables. */
  private int[] rows = {};

  /** For each access, the count that grants its lock. */
  private int[] tickets = {};

  OrderedScheme(Team team, int keysPerTable) {
    this.team = team;
    this.keysPerTable = keysPerTable;
  }

  /** Queues for a row and returns the ticket. No two threads are in here at once. */
  abstract int insertLock(Wave wave, int access, int row, boolean write);

  abstract void awaitLock(Wave wave, int access, int row, boolean write, int ticket);

  abstract void releaseLock(int row, boolean write);

  final int tableOf(int row) {
    return row / keysPerTable;
  }

  @Override
  public void run(Wave wave) throws Exception {
    if (rows.length < wave.accesses()) {
      rows = new int[2 * wave.accesses()];
      tickets = new int[rows.length];
    }
    AtomicIntegerArray turn = new AtomicIntegerArray(1);
    team.run(
        (workerIndex, worker) -> {
          for (int position = workerIndex; position < wave.size(); position += team.size()) {
            run(wave, position, turn, worker);
          }
        });
  }

  private void run(Wave wave, int position, AtomicIntegerArray turn, Worker worker)
      throws Exception {
    DeclaredKeys keys = wave.bundle(position).keys();
    int first = wave.firstAccess(position);
    int end = wave.firstAccess(position + 1);
    int toKey = wave.bundle(position).firstKey(wave.index(position)) - first;
    Team.await(turn, 0, position);
    for (int at = first; at < end; at++) {
      rows[at] = keys.table(at + toKey) * keysPerTable + (int) keys.code(at + toKey);
      tickets[at] = insertLock(wave, at, rows[at], keys.isWrite(at + toKey));
    }
    turn.setRelease(0, position + 1);
    for (int at = first; at < end; at++) {
      awaitLock(wave, at, rows[at], keys.isWrite(at + toKey), tickets[at]);
    }
    worker.run(wave, position);
    for (int at = first; at < end; at++) {
      releaseLock(rows[at], keys.isWrite(at + toKey));
    }
  }
}
