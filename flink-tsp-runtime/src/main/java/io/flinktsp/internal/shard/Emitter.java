package io.flinktsp.internal.shard;

import io.flinktsp.internal.merge.MergerInput;

/** Takes a shard's records, on its task thread. */
@FunctionalInterface
public interface Emitter {
  /** Stands for the input of a record that is a {@link MergerInput}. */
  int MERGER = -1;

  void emit(int input, Object record, long timestamp);

  default void tellMerger(MergerInput message) {
    tellMerger(0, message);
  }

  /** The same for one of several mergers, whose index is counted down from {@link #MERGER}. */
  default void tellMerger(int merger, MergerInput message) {
    emit(MERGER - merger, message, Long.MIN_VALUE);
  }
}
