package io.flinktsp.internal.order;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a {@link Backlog} keeps what must survive a failure, and what does not fit in memory. */
public interface BacklogStore {
  /**
   * Takes out the next of the bundles that were there at the start, with no stubs and no keys.
   * Returns null after the last.
   */
  @Nullable Bundle nextRestored() throws Exception;

  /** Stores a bundle whose events nobody changes, and returns its number. */
  long put(Bundle bundle) throws Exception;

  /** Returns a bundle that was put. A snapshot may still be reading its events. */
  Bundle get(int input, long number) throws Exception;

  void remove(int input, long number) throws Exception;

  void saveFrontier(long frontier) throws Exception;

  /** Sets the pending reads that the next {@link #saveFrontier} stores. */
  default void saveReads(List<ReadPoint> reads) {
    if (!reads.isEmpty()) {
      throw new UnsupportedOperationException("This store cannot keep pending reads");
    }
  }
}
