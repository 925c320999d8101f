package io.flinktsp.benchmarks.windows;

import static java.util.Objects.requireNonNull;

import io.flinktsp.examples.windows.Pipelines;
import io.flinktsp.window.WindowAverage;
import io.flinktsp.window.Windowed;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where the sources and sinks of the running job meet its runner. A JVM runs one job at a time. */
final class Scoreboard {
  private static volatile @Nullable Scoreboard current;

  private final int sources;
  private final int sinks;

  // Guarded by this.
  private final Map<Long, Window> windows = new HashMap<>();

  private Scoreboard(int sources, int sinks) {
    this.sources = sources;
    this.sinks = sinks;
  }

  /** Starts the board of a job with so many source and sink subtasks. */
  static Scoreboard start(int sources, int sinks) {
    Scoreboard board = new Scoreboard(sources, sinks);
    current = board;
    return board;
  }

  static Scoreboard current() {
    return requireNonNull(current);
  }

  /** Returns a result's share of its window's digest, which is the sum of the shares. */
  static long digestOf(Object result) {
    long hash;
    if (result instanceof Windowed<?, ?> windowed) {
      hash = 31 * Pipelines.randomBits((Long) windowed.key()) + windowed.value().hashCode();
    } else if (result instanceof WindowAverage average) {
      hash = Double.doubleToLongBits(average.average());
    } else {
      hash = result.hashCode();
    }
    return Pipelines.randomBits(hash);
  }

  /** Hears that a source subtask has sent all of a window. */
  synchronized void noteSent(long window) {
    Window noted = windowAt(window);
    if (++noted.sourcesDone == sources) {
      noted.sent.complete(null);
    }
  }

  synchronized CompletableFuture<Void> whenSent(long window) {
    return windowAt(window).sent;
  }

  synchronized void addDigest(long window, long digest) {
    windowAt(window).digest += digest;
  }

  /** Hears that a sink subtask has all results of a window. */
  synchronized void noteClosed(long window) {
    Window noted = windowAt(window);
    if (++noted.sinksDone == sinks) {
      noted.closedNanos.complete(System.nanoTime());
    }
  }

  /** Returns the time at which the last sink subtask had all results of a window. */
  synchronized CompletableFuture<Long> whenClosed(long window) {
    return windowAt(window).closedNanos;
  }

  synchronized long digest(long window) {
    return windowAt(window).digest;
  }

  private Window windowAt(long number) {
    return windows.computeIfAbsent(number, unused -> new Window());
  }

  private static final class Window {
    final CompletableFuture<Void> sent = new CompletableFuture<>();
    final CompletableFuture<Long> closedNanos = new CompletableFuture<>();
    int sourcesDone;
    int sinksDone;
    long digest;
  }
}
