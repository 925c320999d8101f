package io.flinktsp.internal.shard;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.ReadPoint;
import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.row.MovedRows;
import io.flinktsp.internal.row.RowCache;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a shard keeps what must survive a failure, and what does not fit in memory. */
public interface ShardStore {
  /** Returns a cache over a table's stored rows. Called once per table. */
  RowCache openTable(int table) throws Exception;

  /** Returns the frontier that was last saved, or the least long. Called once, before the rest. */
  long restoreFrontier() throws Exception;

  /**
   * Takes out the next restored rows that have to go to new owners. Returns null after the last.
   */
  default @Nullable MovedRows nextMoved() throws Exception {
    return null;
  }

  /**
   * Takes out the next of the bundles that were there at the start, as {@link StoredBundle#restore}
   * makes it. Returns null after the last.
   */
  @Nullable Bundle nextRestored() throws Exception;

  /** Stores a bundle whose events nobody changes, and returns its number. */
  long put(Bundle bundle) throws Exception;

  /** Returns a bundle that was put. A snapshot may still be reading its events. */
  Bundle get(int input, long number) throws Exception;

  void remove(int input, long number) throws Exception;

  void saveFrontier(long frontier) throws Exception;

  /** Returns the reads that were pending with the restored frontier. */
  default List<ReadPoint> restoredReads() {
    return List.of();
  }

  /** Sets the pending reads that the next {@link #saveFrontier} stores. */
  default void saveReads(List<ReadPoint> reads) {
    if (!reads.isEmpty()) {
      throw new UnsupportedOperationException("This store cannot keep pending reads");
    }
  }
}
