package io.flinktsp.internal.window.kpa;

/** How soon the output waits for the work that a block is for. */
public enum Impact {
  /** The output waits now: a window that closes, or a wave that is about to run. */
  URGENT,
  /** One of the next two windows to close. */
  HIGH,
  /** A window further off. */
  LOW
}
