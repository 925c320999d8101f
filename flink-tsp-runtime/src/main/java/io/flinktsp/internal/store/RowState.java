package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a table row by row. Null stands for a missing row. */
public interface RowState<V> {
  @Nullable V read(RowKey key) throws Exception;

  void write(RowKey key, @Nullable V value) throws Exception;

  /** Returns a number whose high bits tell roughly where a row is stored. It decides only speed. */
  default long placeOf(long code) {
    return 0;
  }

  /** Returns the keys of the rows that are stored now. Rows may be written while it is open. */
  Stream<RowKey> keys();

  /** Returns a reader for one more thread, or null if only this thread may read. */
  default @Nullable Reader<V> newReader() {
    return null;
  }

  /** Reads rows beside other readers, while nothing is written. */
  @FunctionalInterface
  interface Reader<V> {
    @Nullable V read(RowKey key) throws Exception;
  }
}
