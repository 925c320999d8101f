package io.flinktsp.internal.shard;

import io.flinktsp.internal.row.RowCache;

/** Where a shard keeps what must survive a failure. */
public interface ShardStore {
  /** Returns a cache over a table's stored rows. Called once per table. */
  RowCache openTable(int table) throws Exception;

  /** Returns what was last saved, with each bundle {@linkplain Arrival#afterRestore aged}. */
  Progress restore() throws Exception;

  void save(Progress progress) throws Exception;
}
