package io.flinktsp.internal.flink;

import io.flinktsp.internal.exchange.LoopMessage;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The messages for one shard. Its tail adds them, and its task takes them. */
final class Inbox {
  private final BlockingQueue<LoopMessage> messages = new LinkedBlockingQueue<>();
  private final AtomicBoolean wanted = new AtomicBoolean();
  private final Runnable wake;

  Inbox(Runnable wake) {
    this.wake = wake;
  }

  void add(LoopMessage message) {
    messages.add(message);
    if (wanted.getAndSet(false)) {
      wake.run();
    }
  }

  @Nullable LoopMessage poll() {
    return messages.poll();
  }

  LoopMessage take() throws InterruptedException {
    return messages.take();
  }

  /** Returns null only if the next message will wake the task. */
  @Nullable LoopMessage pollOrWakeLater() {
    wanted.set(true);
    return messages.poll();
  }
}
