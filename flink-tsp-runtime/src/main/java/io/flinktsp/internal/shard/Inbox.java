package io.flinktsp.internal.shard;

import io.flinktsp.internal.exchange.LoanBatch;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.store.TableStore;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The messages for one shard. Its tail adds them, and its task takes them. No call waits for the
 * task, so rows beyond the budget spill.
 */
public final class Inbox {
  private final Queue<LoopMessage> messages = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean wanted = new AtomicBoolean();
  private final TableStore[] tables;
  private final Runnable wake;

  Inbox(TableStore[] tables, Runnable wake) {
    this.tables = tables;
    this.wake = wake;
  }

  public void add(LoopMessage message) {
    if (message instanceof LoanBatch batch) {
      batch.hold(tables);
    } else if (message instanceof LoopMessage.Fetched fetched) {
      fetched.rows().hold(tables[fetched.table()]);
    } else if (message instanceof LoopMessage.Written written) {
      written.rows().hold(tables[written.table()]);
    }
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
