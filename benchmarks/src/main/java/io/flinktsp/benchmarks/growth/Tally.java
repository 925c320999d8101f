package io.flinktsp.benchmarks.growth;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Where one job's sources and sink meet the thread that measures it. A JVM runs one at a time. */
final class Tally {
  static volatile Tally current = new Tally();

  final CompletableFuture<Void> mayStart = new CompletableFuture<>();
  final CompletableFuture<Void> mayRelease = new CompletableFuture<>();
  final AtomicInteger sourcesAtPeak = new AtomicInteger();
  final LongAdder outcomes = new LongAdder();
  final LongAdder sum = new LongAdder();

  /** Throws unless the transaction has committed. */
  boolean add(Outcome<Long, Long> outcome) {
    if (outcome.status() != Outcome.Status.COMMITTED) {
      throw new IllegalStateException("Not committed: " + outcome);
    }
    sum.add(requireNonNull(outcome.result()));
    outcomes.increment();
    return true;
  }
}
