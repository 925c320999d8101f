package io.flinktsp.internal.shard;

import io.flinktsp.internal.exchange.LoopMessage;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The messages for one shard. Its tail adds them, and its task takes them. No call blocks. */
public final class Inbox {
  private final Queue<LoopMessage> messages = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean wanted = new AtomicBoolean();
  private final Runnable wake;

  Inbox(Runnable wake) {
    this.wake = wake;
  }

  public void add(LoopMessage message) {
    messages.add(message);
    if (wanted.getAndSet(false)) {
      wake.run();
    }
  }

  @Nullable LoopMessage poll() {
    return messages.poll();
  }

  /** Returns null only if the next message will wake the task. */
  @Nullable LoopMessage pollOrWakeLater() {
    wanted.set(true);
    return messages.poll();
  }
}
