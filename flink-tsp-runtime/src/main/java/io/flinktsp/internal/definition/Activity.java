package io.flinktsp.internal.definition;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shows a watching thread whether one thread is in a user's function, and in which call. */
public final class Activity {
  /** 0 outside a call. Inside, its number. */
  private final AtomicLong call = new AtomicLong();

  // Written by the thread that makes the calls.
  private long calls;
  private volatile @Nullable Thread thread;
  private volatile Supplier<String> caller = () -> "";

  // The watcher's own.
  private long seenCall;
  private long seenSinceMillis;

  /**
   * Takes what describes the call, from fields that were set before and that stay as they are until
   * it ends.
   */
  public void enter(Supplier<String> description) {
    if (thread != Thread.currentThread() || caller != description) {
      thread = Thread.currentThread();
      caller = description;
    }
    call.setRelease(++calls);
  }

  public void exit() {
    call.setOpaque(0);
  }

  /** Returns the current call, each time that another {@code limitMillis} have passed in it. */
  public Optional<Hang> check(long nowMillis, long limitMillis) {
    long current = call.get();
    if (current != seenCall || current == 0) {
      seenCall = current;
      seenSinceMillis = nowMillis;
    } else if (nowMillis - seenSinceMillis >= limitMillis) {
      seenSinceMillis = nowMillis;
      return describe(current);
    }
    return Optional.empty();
  }

  /** If the call ends just now, its fields may be those of the next one, or half of each. */
  private Optional<Hang> describe(long current) {
    try {
      Hang hang = new Hang(caller.get(), requireNonNull(thread));
      return call.get() == current ? Optional.of(hang) : Optional.empty();
    } catch (RuntimeException e) {
      if (call.get() == current) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** A call that does not return. */
  public record Hang(String description, Thread thread) {}
}
