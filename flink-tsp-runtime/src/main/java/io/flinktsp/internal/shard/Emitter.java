package io.flinktsp.internal.shard;

import io.flinktsp.internal.merge.MergerInput;

/** Takes a shard's records, on its task thread. */
@FunctionalInterface
public interface Emitter {
  /** Stands for the input of a record that is a {@link MergerInput}. */
  int MERGER = -1;

  void emit(int input, Object record, long timestamp);

  default void tellMerger(MergerInput message) {
    emit(MERGER, message, Long.MIN_VALUE);
  }
}
