package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.BacklogStore;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.TableStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a shard keeps what must survive a failure, and what does not fit in memory. */
public interface ShardStore extends BacklogStore {
  /** Returns a cache over a table's stored rows. Called once per table. */
  TableStore openTable(int table) throws Exception;

  /** Returns the frontier that was last saved, or the least long. Called once, before the rest. */
  long restoreFrontier() throws Exception;

  /**
   * Takes out the next restored rows that have to go to new owners. Returns null after the last.
   */
  default @Nullable MovedRows nextMoved() throws Exception {
    return null;
  }

  /**
   * Ends a restore, once all rows are with their owners. Throws if an index that it has built
   * refuses them.
   */
  default void finishRestore(long frontier) throws Exception {}

  /** Tells, on shard 0, whether any earlier job on this state could schedule. */
  default boolean hasHadTimers() {
    return false;
  }

  /** Sets the functions with pending timers, which the next {@link #saveFrontier} stores. */
  default void saveTimers(List<String> functions) {}

  /** Returns the reads that were pending with the restored frontier. */
  default List<ReadPoint> restoredReads() {
    return List.of();
  }
}
