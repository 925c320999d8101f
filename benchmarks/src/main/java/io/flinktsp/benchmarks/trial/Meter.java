package io.flinktsp.benchmarks.trial;

import static java.util.Objects.requireNonNull;

import io.flinktsp.examples.workloads.Digest;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a trial's source, sinks and main thread meet. They share a JVM, and call at most once for
 * each watermark, but for {@link #timetable}.
 *
 * <p>A watermark at every sink proves that all events up to it are done. The rate is taken between
 * two such moments, so it counts whole batches over exactly their time, however long one takes.
 * Both fall while the source is sending, so work in flight at one end cancels that at the other.
 */
final class Meter {
  private static final long LOOK_NANOS = 2_000_000_000;

  /** The JVM is warm when it compiles for less than this share of the time between two looks. */
  private static final double CALM_SHARE = 0.1;

  private static final double LEAD_IN_SHARE = 0.1;

  private static volatile @Nullable Meter current;

  private final Trial trial;
  private final long fill;
  private final LongSupplier compilingMillis;
  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private volatile @Nullable Timetable timetable;

  // Guarded by this.
  private final Digest digest = new Digest();
  private final Latencies latencies = new Latencies();
  private final long[] doneBySink;
  private @Nullable Long filledNanos;
  private long lookNanos;
  private long compiledMillis;
  private int calmLooks;
  private @Nullable Mark start;
  private @Nullable Mark end;
  private long done;
  private long total = Long.MAX_VALUE;

  /** The moment at which the first {@code events} events were done. */
  private record Mark(long events, long nanos) {}

  Meter(Trial trial, long fill, int sinks, LongSupplier compilingMillis) {
    this.compilingMillis = compilingMillis;
    this.trial = trial;
    this.fill = fill;
    this.doneBySink = new long[sinks];
  }

  /** Returns the meter of the trial that runs in this JVM. */
  static Meter current() {
    return requireNonNull(current, "No trial is running");
  }

  void makeCurrent() {
    current = this;
  }

  double rate() {
    return trial.rate();
  }

  /**
   * Returns how many events at the start of the timetable do not count. The first samples take new
   * branches, so the JVM throws the hot code away, and the job stalls as it never does again.
   */
  long leadIn() {
    return (long) (rate() * (double) trial.measured().toMillis() / 1000 * LEAD_IN_SHARE);
  }

  /** The source is about to send more. The warm-up starts once the tables are filled. */
  synchronized void sending(long sent, long nowNanos) {
    if (filledNanos == null && sent >= fill) {
      filledNanos = nowNanos;
      lookNanos = nowNanos;
    }
  }

  /** A sink has had all its outcomes of the first {@code events} events. */
  synchronized void reached(int sink, long events, long nowNanos) {
    doneBySink[sink] = events;
    long least = Arrays.stream(doneBySink).min().orElseThrow();
    if (least <= done) {
      return;
    }
    done = least;
    if (start == null) {
      if (filledNanos != null && done >= fill && hasWarmedUp(nowNanos, filledNanos)) {
        start = new Mark(done, nowNanos);
      }
    } else if (end == null && nowNanos - start.nanos >= trial.measured().toNanos()) {
      end = new Mark(done, nowNanos);
    }
    if (done >= total) {
      drained.complete(null);
    }
  }

  /** On two cores the compiler takes one for long, which costs a system with threads the most. */
  private boolean hasWarmedUp(long nowNanos, long sinceNanos) {
    if (nowNanos - sinceNanos >= trial.warmUp().toNanos()) {
      return true;
    }
    if (nowNanos - lookNanos < LOOK_NANOS) {
      return false;
    }
    long compiled = compilingMillis.getAsLong();
    boolean calm =
        1e6 * (double) (compiled - compiledMillis) < CALM_SHARE * (double) (nowNanos - lookNanos);
    compiledMillis = compiled;
    lookNanos = nowNanos;
    calmLooks = calm ? calmLooks + 1 : 0;
    // A compilation is counted only when it ends, so a long one makes a single look seem calm.
    return calmLooks >= 2;
  }

  synchronized boolean isWarm() {
    return start != null;
  }

  synchronized boolean hasEnough() {
    return end != null;
  }

  /** The source's next watermark is its last. */
  synchronized void stopAt(long sent) {
    total = sent;
  }

  /** Has latencies recorded for the events of this timetable. */
  void recordAgainst(Timetable timetable) {
    this.timetable = timetable;
  }

  @Nullable Timetable timetable() {
    return timetable;
  }

  /** Completes when every event has its outcome. The job stays open until {@link #released}. */
  CompletableFuture<Void> drained() {
    return drained;
  }

  CompletableFuture<Void> released() {
    return released;
  }

  /** A sink has ended. */
  synchronized void merge(Digest sinkDigest, Latencies sinkLatencies) {
    digest.merge(sinkDigest);
    latencies.merge(sinkLatencies);
  }

  synchronized double eventsPerSecond() {
    Mark from = requireNonNull(start);
    Mark to = requireNonNull(end);
    return (to.events - from.events) * 1e9 / (to.nanos - from.nanos);
  }

  synchronized long sent() {
    return total;
  }

  synchronized Digest digest() {
    return digest;
  }

  synchronized Latencies latencies() {
    return latencies;
  }
}
