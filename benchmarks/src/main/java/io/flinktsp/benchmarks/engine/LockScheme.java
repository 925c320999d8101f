package io.flinktsp.benchmarks.engine;

import io.flinktsp.internal.order.Wave;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** LOCK: each row has a fair read-write lock, made of counts of the locks issued and released. */
final class LockScheme extends OrderedScheme {
  // Two counts per row: of all locks, and of write locks.
  private final int[] issued;
  private final AtomicIntegerArray released;

  LockScheme(Team team, int tables, int keysPerTable) {
    super(team, keysPerTable);
    issued = new int[2 * tables * keysPerTable];
    released = new AtomicIntegerArray(issued.length);
  }

  @Override
  int insertLock(Wave wave, int access, int row, boolean write) {
    int allBefore = issued[2 * row]++;
    if (!write) {
      return issued[2 * row + 1];
    }
    issued[2 * row + 1]++;
    return allBefore;
  }

  @Override
  void awaitLock(Wave wave, int access, int row, boolean write, int ticket) {
    Team.await(released, write ? 2 * row : 2 * row + 1, ticket);
  }

  @Override
  void releaseLock(int row, boolean write) {
    if (write) {
      released.setRelease(2 * row + 1, released.getPlain(2 * row + 1) + 1);
    }
    // Atomic for a writer too: the readers that it has just let in may be leaving already.
    released.incrementAndGet(2 * row);
  }
}
