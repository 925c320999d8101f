package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.ShardInput;

/**
 * Stands between a task's input and its shard, so that the one need not always wait for the other.
 * The shard still gets the same input in the same order. {@link ShardDriver} explains the methods.
 */
sealed interface Intake permits InputQueue, Overlap, ReadAhead {
  void accept(ShardInput input);

  void advance(long watermark);

  boolean step() throws Exception;

  boolean wantsInput();

  boolean isIdle();
}
