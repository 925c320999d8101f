package io.flinktsp.internal.store;

import io.flinktsp.internal.key.Placement;
import java.util.List;
import java.util.stream.Stream;

/** Restored rows of one table whose keys have new bytes, and so perhaps other owners. */
public record MovedRows(int table, Rows rows) {
  /** Returns each shard's part. */
  public List<MovedRows> splitAmong(Placement placement) {
    List<MovedRows> parts =
        Stream.generate(() -> new MovedRows(table, new Rows(rows.isPacked(), 0)))
            .limit(placement.shards())
            .toList();
    for (int slot = 0; slot < rows.size(); slot++) {
      parts.get(placement.ownerOf(rows.code(slot))).rows.add(rows, slot);
    }
    return parts;
  }
}
