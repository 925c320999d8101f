package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;

/** Takes a table's rows one by one, each with what a cache would hold for its value. */
@FunctionalInterface
public interface RowSink {
  void accept(RowKey key, Object value) throws Exception;
}
