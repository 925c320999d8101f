package io.flinktsp.internal.window.kpa;

/** A piece of native memory from an {@link Allocator}. Its first content is undefined. */
public interface Block {
  /** Returns the first byte's address, a multiple of 8. */
  long address();

  /** Returns the usable size, which is at least what was asked for. */
  long bytes();
}
