package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The read set and the write set of a transaction that has run on {@linkplain Overlay overlays}.
 */
public final class Footprint {
  private final List<Access> accesses = new ArrayList<>(4);
  private long bytes;

  /** The use of one row or partition. */
  static final class Access {
    final TableStore table;
    final RowKey key;
    final @Nullable Object seen;
    boolean isWritten;
    @Nullable Object written;
    int rowsWritten;
    private int slot;

    Access(TableStore table, RowKey key, @Nullable Object seen) {
      this.table = table;
      this.key = key;
      this.seen = seen;
    }
  }

  /** Returns about what the rows take that were read from the backend. */
  public long bytes() {
    return bytes;
  }

  /**
   * Commits the writes, and says so, if all that was read is still what the tables hold. Either way
   * the tables keep the rows that were fetched. Call in the transaction's turn.
   */
  public boolean commitIfValid() throws Exception {
    boolean valid = true;
    for (Access access : accesses) {
      access.slot = access.table.slotWith(access.key, access.seen);
      Object now = access.table.value(access.slot);
      // Committed values never change, so another value is another object.
      valid &= now == access.seen || (now instanceof Long && now.equals(access.seen));
    }
    if (valid) {
      for (Access access : accesses) {
        if (access.isWritten) {
          access.table.write(access.slot, access.written);
          access.table.countWrites(access.slot, access.rowsWritten);
        }
      }
    }
    return valid;
  }

  void add(Access access) {
    accesses.add(access);
  }

  void countBytes(long read) {
    bytes += read;
  }
}
