package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.time.Stride;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a shard its records and watermarks in order, on the task thread, and settles it after each.
 * By itself it wants no more input until it is idle. The other intakes are built on it.
 */
final class InputQueue implements Intake {
  private final Shard shard;
  private final Backlog backlog;
  private final Callable<Boolean> stepShard;
  private final LongSupplier clockNanos;
  private final ShardHost host;
  private final Stride stride = new Stride();
  private final Queue<Entry> entries = new ArrayDeque<>();
  private long transactions;
  private long bytes;
  private boolean restored;
  private @Nullable OpenWatermark open;

  /**
   * Makes an empty queue.
   *
   * @param stepShard takes an unsettled shard one step on, and tells whether it could
   */
  InputQueue(
      Shard shard,
      Backlog backlog,
      Callable<Boolean> stepShard,
      LongSupplier clockNanos,
      ShardHost host) {
    this.shard = shard;
    this.backlog = backlog;
    this.stepShard = stepShard;
    this.clockNanos = clockNanos;
    this.host = host;
  }

  @Override
  public void accept(ShardInput input) {
    Entry entry = new Entry(input, 0, backlog.bytesOf(input));
    bytes += entry.bytes;
    entries.add(entry);
    transactions += entry.transactions();
  }

  @Override
  public void advance(long watermark) {
    entries.add(new Entry(null, watermark, 0));
  }

  @Override
  public boolean step() throws Exception {
    boolean worked = shard.isSettled() ? passNext() : stepShard.call();
    if (shard.isSettled()) {
      restored = true;
      worked |= closeWatermark();
    }
    return worked;
  }

  @Override
  public boolean wantsInput() {
    return isIdle();
  }

  @Override
  public boolean isIdle() {
    return entries.isEmpty() && shard.isSettled();
  }

  /** Returns how many records and watermarks the shard has yet to get. */
  int size() {
    return entries.size();
  }

  /** Returns how many transactions those records hold. */
  long transactions() {
    return transactions;
  }

  /** Returns about what they take on the heap. */
  long bytes() {
    return bytes;
  }

  /** Tells whether the shard has been settled since it was opened. */
  boolean isRestored() {
    return restored;
  }

  Stride stride() {
    return stride;
  }

  private boolean passNext() throws Exception {
    Entry next = entries.poll();
    if (next == null) {
      return false;
    }
    transactions -= next.transactions();
    bytes -= next.bytes;
    if (next.input != null) {
      shard.accept(next.input);
    } else {
      open = new OpenWatermark(next.watermark, backlog.size(), clockNanos.getAsLong());
      shard.advance(next.watermark);
    }
    return true;
  }

  private boolean closeWatermark() throws Exception {
    OpenWatermark reached = open;
    if (reached == null) {
      return false;
    }
    open = null;
    stride.record(
        reached.backlogSize - backlog.size(), clockNanos.getAsLong() - reached.startNanos);
    host.emitWatermark(reached.watermark);
    return true;
  }

  /** A record, or else a watermark. */
  private record Entry(@Nullable ShardInput input, long watermark, long bytes) {
    int transactions() {
      return input instanceof Bundle bundle ? bundle.size() : 0;
    }
  }

  /** The watermark that the shard is working toward, and where that work began. */
  private record OpenWatermark(long watermark, long backlogSize, long startNanos) {}
}
