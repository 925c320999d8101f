package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.ShardInput;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A watermark and the input before it, which the task thread offers to the runner. The runner sends
 * back the output as it goes, and then says how the task has ended. No call blocks.
 */
final class OverlapTask {
  /** What the shard has yet to accept. The runner's until the task has ended. */
  final Queue<ShardInput> inputs;

  final long watermark;
  private final Queue<HeldOutput> outputs = new ConcurrentLinkedQueue<>();
  private volatile boolean ended;

  // The write to "ended" orders these writes before the task thread's reads.
  private boolean declined;
  private @Nullable Throwable failure;

  OverlapTask(Queue<ShardInput> inputs, long watermark) {
    this.inputs = inputs;
    this.watermark = watermark;
  }

  void send(HeldOutput output) {
    outputs.add(output);
  }

  void complete() {
    ended = true;
  }

  /** Leaves the inputs that are still here, and the rest of the watermark, to the task thread. */
  void decline() {
    declined = true;
    ended = true;
  }

  void fail(Throwable cause) {
    failure = cause;
    ended = true;
  }

  /** Emits the next piece of output, and tells whether one had come. */
  boolean emitNext(Emitter emitter) {
    HeldOutput output = outputs.poll();
    if (output != null) {
      output.replayTo(emitter);
    }
    return output != null;
  }

  /** Tells whether the runner is done with this task. Its output may not all be emitted yet. */
  boolean hasEnded() {
    return ended;
  }

  /** Call once the task has ended. */
  void rethrowFailure() throws Exception {
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure != null) {
      throw failure instanceof Exception cause ? cause : new IllegalStateException(failure);
    }
  }

  /** Call once the task has ended. */
  boolean isDeclined() {
    return declined;
  }
}
