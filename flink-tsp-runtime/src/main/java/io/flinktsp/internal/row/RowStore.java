package io.flinktsp.internal.row;

import org.jspecify.annotations.Nullable;

/** Keeps a table row by row. Null stands for a missing row. */
public interface RowStore {
  @Nullable Object read(RowKey key) throws Exception;

  void write(RowKey key, @Nullable Object value) throws Exception;
}
