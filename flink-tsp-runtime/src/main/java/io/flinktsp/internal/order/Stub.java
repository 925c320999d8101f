package io.flinktsp.internal.order;

import java.util.stream.IntStream;

/**
 * Stands in a bundle in place of the event of a transaction that another shard runs. The keys
 * beside it are those that the receiving shard owns. That of a transaction which declares nothing
 * has none, and asks for all.
 */
public record Stub(int home) {
  private static final Stub[] COMMON =
      IntStream.range(0, 128).mapToObj(Stub::new).toArray(Stub[]::new);

  /** Returns a stub without, as a rule, making one. */
  public static Stub of(int home) {
    return home < COMMON.length ? COMMON[home] : new Stub(home);
  }
}
