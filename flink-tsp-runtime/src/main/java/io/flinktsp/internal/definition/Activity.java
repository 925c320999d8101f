package io.flinktsp.internal.definition;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Shows a watching thread whether one thread is in a user's function, and in which call. */
public final class Activity {
  private static final int INPUT_BITS = 20;

  /** 0 outside a call. Inside, the number of the call and the input's index. */
  private final AtomicLong call = new AtomicLong();

  // Written by the thread that makes the calls.
  private long calls;
  private volatile @Nullable Thread thread;

  // The watcher's own.
  private long seenCall;
  private long seenSinceMillis;

  public void enter(int input) {
    if (thread != Thread.currentThread()) {
      thread = Thread.currentThread();
    }
    call.setOpaque(++calls << INPUT_BITS | input);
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
      return Optional.of(
          new Hang((int) (current & ((1 << INPUT_BITS) - 1)), requireNonNull(thread)));
    }
    return Optional.empty();
  }

  /** A call that does not return. */
  public record Hang(int input, Thread thread) {}
}
