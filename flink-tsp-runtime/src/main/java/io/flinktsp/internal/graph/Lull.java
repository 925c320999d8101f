package io.flinktsp.internal.graph;

import java.util.concurrent.atomic.AtomicInteger;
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
public final class Lull {
  private final AtomicReferenceArray<@Nullable Thread> sleepers;
  private final AtomicInteger count = new AtomicInteger();

  public Lull(int seats) {
    sleepers = new AtomicReferenceArray<>(seats);
  }

  /** Sleeps until {@link #wakeAll}, or less long, unless a last look finds a reason not to. */
  public void sleepUnless(int seat, BooleanSupplier lastLook) throws InterruptedException {
    sleepers.set(seat, Thread.currentThread());
    count.incrementAndGet();
    if (!lastLook.getAsBoolean()) {
      while (sleepers.get(seat) != null && !Thread.currentThread().isInterrupted()) {
        LockSupport.park(this);
      }
    }
    rouse(seat);
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Call after a volatile write that a sleeper's last look would have seen. */
  public void wakeAll() {
    if (count.get() != 0) {
      for (int seat = 0; seat < sleepers.length(); seat++) {
        Thread sleeper = rouse(seat);
        if (sleeper != null) {
          LockSupport.unpark(sleeper);
        }
      }
    }
  }

  private @Nullable Thread rouse(int seat) {
    Thread sleeper = sleepers.getAndSet(seat, null);
    if (sleeper != null) {
      count.decrementAndGet();
    }
    return sleeper;
  }
}
