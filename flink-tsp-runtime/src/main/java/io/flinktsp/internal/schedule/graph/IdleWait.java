package io.flinktsp.internal.schedule.graph;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Where seats that have nothing to do sleep, using no CPU.
 *
 * <p>A seat says that it sleeps and then looks for work once more; whoever makes work does so and
 * then looks for sleepers. One of the two must see the other, so no wake-up is lost.
 */
public final class IdleWait {
  private final AtomicReferenceArray<@Nullable Thread> sleepers;

  /** Is set after a seat lies down, and cleared only by one who then goes round all seats. */
  private volatile boolean mayHaveSleepers;

  public IdleWait(int seats) {
    sleepers = new AtomicReferenceArray<>(seats);
  }

  /** Sleeps until {@link #wakeAll}, or less long, unless a last look finds a reason not to. */
  public void sleepUnless(int seat, BooleanSupplier lastLook) throws InterruptedException {
    sleepers.set(seat, Thread.currentThread());
    mayHaveSleepers = true;
    if (!lastLook.getAsBoolean()) {
      while (sleepers.get(seat) != null && !Thread.currentThread().isInterrupted()) {
        LockSupport.park(this);
      }
    }
    sleepers.set(seat, null);
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Call after a volatile write that a sleeper's last look would have seen. */
  public void wakeAll() {
    if (mayHaveSleepers) {
      mayHaveSleepers = false;
      for (int seat = 0; seat < sleepers.length(); seat++) {
        Thread sleeper = sleepers.getAndSet(seat, null);
        if (sleeper != null) {
          LockSupport.unpark(sleeper);
        }
      }
    }
  }
}
