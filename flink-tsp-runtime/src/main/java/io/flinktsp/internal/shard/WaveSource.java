package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.WaveRunner;

/** Makes waves of the transactions in a shard's backlog that the frontier has released. */
public sealed interface WaveSource permits LocalWaves, DistributedWaves {
  Backlog backlog();

  /** Starts at a restored frontier. The restored transactions are read by the first steps. */
  void open(long frontier);

  /**
   * Tells whether all restored rows and transactions are where they belong. No wave has run when
   * this turns true.
   */
  boolean isRestored();

  /** Tells whether this is the shard that has the timers which belong to no partition. */
  boolean keepsTimers();

  /** Tells whether everything released has run, and nothing is owed to or by another shard. */
  boolean isSettled();

  /**
   * Takes follow-ups that this shard has scheduled, once it {@linkplain #hasRunAllTaken has run all
   * taken}.
   */
  void admit(Bundle followUps) throws Exception;

  /** Forgets all time that has passed. Call while settled. */
  void rewind();

  /** Tells, between steps, whether all that was taken from the backlog has run. */
  boolean hasRunAllTaken();

  /**
   * Does the next piece of work of a source that is not settled, which may be to pass a wave to the
   * runner. Returns false if there is none until another shard sends something.
   */
  boolean step(WaveRunner runner) throws Exception;
}
