package io.flinktsp.internal.store;

import io.flinktsp.internal.key.Placement;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Restored rows of one table that may have other owners, since their keys have new bytes or new
 * partitions. Those of a reference table go to all shards.
 */
public record MovedRows(int table, Rows rows) {
  /** Returns each shard's part. */
  public List<MovedRows> splitAmong(Placement placement, BoundTable bound) {
    if (bound.table().isReference()) {
      return Collections.nCopies(placement.shards(), this);
    }
    List<MovedRows> parts =
        Stream.generate(() -> new MovedRows(table, new Rows(rows.isPacked(), 0)))
            .limit(placement.shards())
            .toList();
    for (int slot = 0; slot < rows.size(); slot++) {
      parts.get(placement.ownerOf(bound.slotKeyOf(rows.key(slot)).code())).rows.add(rows, slot);
    }
    return parts;
  }
}
