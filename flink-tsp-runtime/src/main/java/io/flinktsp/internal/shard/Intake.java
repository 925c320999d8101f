package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.ShardInput;

/**
 * Stands between a task's input and its shard, so that the one need not always wait for the other.
 * The shard still gets the same input in the same order. For the task thread.
 */
public sealed interface Intake extends AutoCloseable permits Overlap, ReadAhead {
  void accept(ShardInput input) throws Exception;

  /** Runs what the watermark releases, now or soon, and then passes the watermark on. */
  void advance(long watermark) throws Exception;

  /** Returns with all input passed on, the shard settled, and all its output emitted. */
  void finish() throws Exception;

  /** Goes as far as it can without a wait, and tells whether that finished. */
  boolean tryFinish() throws Exception;

  @Override
  void close();

  /** What the task provides. All is called on its thread, but for {@link #wake}. */
  interface Host extends Emitter {
    /** Steps the shard on this thread until it is settled. */
    void settle() throws Exception;

    /**
     * The same, but returns false rather than wait for another shard or work for long. The host
     * then wakes the task when it can go on.
     */
    boolean trySettle() throws Exception;

    void emitWatermark(long watermark) throws Exception;

    /** Has the task thread call {@link Intake#tryFinish} soon, as no more input need come. */
    void wake();
  }
}
