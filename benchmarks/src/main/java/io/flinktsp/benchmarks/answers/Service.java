package io.flinktsp.benchmarks.answers;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Counts the uses of a million cards, each once however often it is asked. */
interface Service extends AutoCloseable {
  int CARDS = 1_000_000;

  /** Returns the future of the card's count, with this use. */
  CompletableFuture<Long> use(String id, long card);

  @Override
  void close() throws IOException;
}
