package io.flinktsp.internal.schedule;

import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.graph.Dag;
import io.flinktsp.internal.txn.Speculation;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The values that rows take within one wave, before they are committed. Each belongs to the access
 * that writes it, and points to the version before. One thread links them, and then any may publish
 * and read. A stale read is harmless, since only a {@link Speculation} is made from it.
 */
final class Versions {
  /** Stands for a missing row, as null stands for a version that is not there. */
  private static final Object MISSING = new Object();

  // By row: the value at the start, and the last access that was linked as a writer, plus one.
  private final @Nullable Object[] initial;
  private final int[] lastWrite;

  // By access.
  private final int[] earlier;
  private final int[] positions;
  private final AtomicReferenceArray<@Nullable Object> values;

  /** By position: 1 while the transaction's versions are withdrawn. */
  private final AtomicIntegerArray aborted;

  Versions(Wave wave, int rows) {
    initial = new Object[rows];
    lastWrite = new int[rows];
    earlier = new int[wave.accesses()];
    positions = new int[wave.accesses()];
    values = new AtomicReferenceArray<>(wave.accesses());
    aborted = new AtomicIntegerArray(wave.size());
  }

  /** Notes that an access follows the writes to its row so far. */
  void link(int access, int row, @Nullable Object committed) {
    initial[row] = committed;
    earlier[access] = lastWrite[row] - 1;
  }

  /** Notes that a linked access will publish the row's next version. */
  void linkWrite(int access, int row, int position) {
    positions[access] = position;
    lastWrite[row] = access + 1;
  }

  /** Returns the latest version before an access that has not been withdrawn. */
  @Nullable Object before(int access, int row) {
    for (int write = earlier[access]; write != Dag.NONE; write = earlier[write]) {
      Object value = isAborted(positions[write]) ? null : values.getAcquire(write);
      if (value != null) {
        return value == MISSING ? null : value;
      }
    }
    return initial[row];
  }

  void publish(int access, @Nullable Object value) {
    values.setRelease(access, value == null ? MISSING : value);
  }

  boolean isAborted(int position) {
    return aborted.getAcquire(position) != 0;
  }

  void setAborted(int position, boolean isAborted) {
    aborted.setRelease(position, isAborted ? 1 : 0);
  }
}
