package io.flinktsp.internal.shard;

/** Takes a shard's records, on its task thread. */
@FunctionalInterface
public interface Emitter {
  void emit(int input, Object record, long timestamp);
}
