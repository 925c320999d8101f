package io.flinktsp.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * A hidden table that has at most one entry for each row of a user's, and so can be built anew from
 * those. For one thread.
 */
public sealed interface Derivation permits BoundIndex, Deadlines {
  /** Returns the hidden table's index in the catalog. */
  int table();

  /**
   * Returns a number that changes when the stored entries may no longer be those that this makes.
   */
  long fingerprint();

  /** Returns the entry for a row, or null if it has none. The user's code may throw. */
  @Nullable Entry entryOf(Object key, Object held);

  /** An encoded key of the hidden table, what is held for it, and the size of that. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Entry(byte[] key, Object held, int bytes) {}
}
