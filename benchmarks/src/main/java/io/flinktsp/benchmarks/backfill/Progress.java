package io.flinktsp.benchmarks.backfill;

import io.flinktsp.examples.workloads.Digest;
import java.util.concurrent.CompletableFuture;

/** The stages of a JVM's one run, by which its tasks and its main thread signal to each other. */
final class Progress {
  /** These three complete with {@link System#nanoTime}. */
  static final CompletableFuture<Long> FIRST_SENT = new CompletableFuture<>();

  static final CompletableFuture<Long> LAST_SENT = new CompletableFuture<>();
  static final CompletableFuture<Long> DRAINED = new CompletableFuture<>();

  static final CompletableFuture<Void> FIRST_OUTCOME = new CompletableFuture<>();
  static final CompletableFuture<Void> MAY_JUMP = new CompletableFuture<>();
  static final CompletableFuture<Void> MAY_END = new CompletableFuture<>();
  static final CompletableFuture<Digest> DIGEST = new CompletableFuture<>();

  private Progress() {}
}
