package io.flinktsp.internal.shard;

/**
 * The task that steps a {@link ShardDriver}. All is called on its thread, but for {@link #wake}.
 */
@FunctionalInterface
public interface ShardHost extends Emitter {
  /** Passes on a watermark, after all records of the transactions that it has released. */
  default void emitWatermark(long watermark) throws Exception {}

  /**
   * Has the task step the driver again, even if no more input comes. Any thread may call this, and
   * it must not block. A shard with neither peers nor a runner never calls it.
   */
  default void wake() {}
}
