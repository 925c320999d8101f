package io.flinktsp.internal.shard;

import io.flinktsp.internal.engine.Wave;

/** Holds a shard's transactions, and makes waves of those that the frontier has released. */
public sealed interface WaveSupply permits SoleSupply, SharedSupply {
  /** Starts from what the shard has restored. */
  void open(Progress restored);

  Backlog backlog();

  /** Tells whether everything released has run, and nothing is owed to or by another shard. */
  boolean isSettled();

  /**
   * Does the next piece of work of a supply that is not settled, which may be to pass a wave to the
   * runner. Returns false if there is none until another shard sends something.
   */
  boolean step(Runner runner) throws Exception;

  /** Runs a wave and emits its records. */
  @FunctionalInterface
  interface Runner {
    void run(Wave wave) throws Exception;
  }
}
