package io.flinktsp.internal.schedule.graph;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Where workers that have nothing to do sleep, using no CPU.
 *
 * <p>A worker says that it sleeps and then looks for work once more; whoever makes work does so and
 * then looks for sleepers. One of the two must see the other, so no wake-up is lost.
 */
public final class IdleWait {
  private final AtomicReferenceArray<@Nullable Thread> sleepers;

  /** Is set after a worker lies down, and cleared only by one who then goes round all workers. */
  private volatile boolean mayHaveSleepers;

  public IdleWait(int workers) {
    sleepers = new AtomicReferenceArray<>(workers);
  }

  /** Sleeps until {@link #wakeAll}, or less long, unless a last look finds a reason not to. */
  public void sleepUnless(int worker, BooleanSupplier lastLook) throws InterruptedException {
    sleepers.set(worker, Thread.currentThread());
    mayHaveSleepers = true;
    if (!lastLook.getAsBoolean()) {
      while (sleepers.get(worker) != null && !Thread.currentThread().isInterrupted()) {
        LockSupport.park(this);
      }
    }
    sleepers.set(worker, null);
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Call after a volatile write that a sleeper's last look would have seen. */
  public void wakeAll() {
    if (mayHaveSleepers) {
      mayHaveSleepers = false;
      for (int worker = 0; worker < sleepers.length(); worker++) {
        Thread sleeper = sleepers.getAndSet(worker, null);
        if (sleeper != null) {
          LockSupport.unpark(sleeper);
        }
      }
    }
  }
}
