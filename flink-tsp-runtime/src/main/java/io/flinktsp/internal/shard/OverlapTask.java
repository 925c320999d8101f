package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.ShardInput;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * A watermark and the input before it, which the task thread offers to the runner. The runner sends
 * back the output wave by wave, and then says how the shift has ended.
 */
final class OverlapTask {
  private static final HeldOutput END = new HeldOutput(0);

  /** What the shard has yet to accept. The runner's until the shift has ended. */
  final Queue<ShardInput> inputs;

  final long watermark;
  private final BlockingQueue<HeldOutput> outputs = new LinkedBlockingQueue<>();

  // The queue orders these writes before the task thread's reads.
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
    outputs.add(END);
  }

  /** Leaves the watermark, and the inputs that are still here, to the task thread. */
  void decline() {
    declined = true;
    outputs.add(END);
  }

  void fail(Throwable cause) {
    failure = cause;
    outputs.add(END);
  }

  /** Emits what has come, or with {@code mayWait} all, and tells whether the shift has ended. */
  @SuppressWarnings("ReferenceEquality")
  boolean emitTo(Emitter emitter, boolean mayWait) throws Exception {
    while (true) {
      HeldOutput output = mayWait ? outputs.take() : outputs.poll();
      if (output == null) {
        return false;
      }
      if (output == END) {
        break;
      }
      output.replayTo(emitter);
    }
    if (failure != null) {
      outputs.add(END); // Whoever asks again must not wait for ever.
      if (failure instanceof Error error) {
        throw error;
      }
      throw failure instanceof Exception cause ? cause : new IllegalStateException(failure);
    }
    return true;
  }

  boolean isDeclined() {
    return declined;
  }
}
