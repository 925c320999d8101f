package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's private view of a table, for a transaction that runs before its turn. It reads the
 * table and never changes it, so all workers can have one while nothing is committed.
 */
public final class Overlay extends TableStore {
  /** A transaction that reads more from the backend than this waits for its turn. */
  private static final long MOST_BYTES_READ = 1 << 20;

  private final TableStore table;
  private final RowState.Reader<Object> reader;

  /** By slot, what the transaction has done with the row. */
  private final List<Footprint.Access> accesses = new ArrayList<>();

  private long bytesRead;

  public Overlay(TableStore table) {
    super(table.content());
    this.table = table;
    reader = table.newReader();
    startHistoryAt(table.historyStart());
  }

  /** Adds what was read and written to a footprint, and forgets it. */
  public void drainTo(Footprint footprint) {
    if (rows().size() == 0) {
      return;
    }
    for (int slot = 0; slot < accesses.size(); slot++) {
      Footprint.Access access = accesses.get(slot);
      access.isWritten = takeDirty(slot);
      access.written = access.isWritten ? value(slot) : null;
      footprint.add(access);
    }
    footprint.countBytes(bytesRead);
    bytesRead = 0;
    accesses.clear();
    retain(slot -> false);
  }

  @Override
  public void scan(Visitor visitor) {
    throw new UnsupportedOperationException("A scan has to wait for its transaction's turn");
  }

  @Override
  void load(int from, int to) throws Exception {
    for (int slot = from; slot < to; slot++) {
      RowKey key = rows().key(slot);
      int own = table.find(key.code(), key.body());
      boolean atHand = own != SlotIndex.NONE && !table.rows().has(own, Rows.UNLOADED);
      Object seen = atHand ? table.value(own) : read(key);
      accesses.add(new Footprint.Access(table, key, seen));
      rows().set(slot, seen);
      takeDirty(slot);
    }
  }

  @Override
  void countWrites(int slot, int writes) {
    accesses.get(slot).rowsWritten += writes;
  }

  @Override
  BTree newPartition(RowKey key) {
    return table.newPartition(key);
  }

  @Override
  void snapshot() {
    throw new UnsupportedOperationException("An overlay is never saved");
  }

  @Override
  void shrink() {
    // It is drained after each transaction.
  }

  @Override
  Stream<RowKey> storedKeys() {
    return table.storedKeys();
  }

  private @Nullable Object read(RowKey key) throws Exception {
    Object stored = reader.read(key);
    bytesRead += stored == null ? 0 : table.weightOf(stored);
    if (bytesRead > MOST_BYTES_READ) {
      throw new IllegalStateException("A large transaction has to wait for its turn");
    }
    return stored;
  }
}
