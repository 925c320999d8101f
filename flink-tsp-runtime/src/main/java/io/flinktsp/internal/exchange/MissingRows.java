package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.AccessError;

/**
 * Ends a run that needs rows of a borrowed partition. It is run again once they have been fetched.
 */
public final class MissingRows extends AccessError {
  private static final long serialVersionUID = 1L;

  final transient FetchedRows partition;
  final transient KeyRange range;
  final boolean descending;
  final int count;

  MissingRows(FetchedRows partition, KeyRange range, boolean descending, int count) {
    this.partition = partition;
    this.range = range;
    this.descending = descending;
    this.count = count;
  }
}
