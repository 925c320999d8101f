package io.flinktsp.internal.store;

import io.flinktsp.internal.key.KeyRange;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one partition, by their encoded keys. Immutable, so that chains, loans, rollback and
 * snapshots treat a partition like any other value. Each method may throw {@link AccessError}.
 */
public interface OrderedRows {
  /** Returns what is held for a row, which nobody may change, or null if it is missing. */
  @Nullable Object get(byte[] key);

  /** Returns these rows with one set, or with null removed. Takes the size of its value. */
  OrderedRows with(byte[] key, @Nullable Object value, int bytes);

  RowCursor cursor(KeyRange range, boolean descending);
}
