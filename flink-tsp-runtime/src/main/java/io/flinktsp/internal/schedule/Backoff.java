package io.flinktsp.internal.schedule;

/**
 * Keeps what has not paid from being tried again soon, and for twice as long after each failure.
 */
final class Backoff {
  private static final int FIRST_WAVES = 16;
  private static final int MOST_WAVES = 2048;

  private int nextWaves = FIRST_WAVES;
  private int wavesLeft;

  /** Counts a wave, and tells whether a try is allowed in it. */
  boolean allows() {
    wavesLeft = Math.max(0, wavesLeft - 1);
    return wavesLeft == 0;
  }

  void fail() {
    wavesLeft = nextWaves;
    nextWaves = Math.min(MOST_WAVES, 2 * nextWaves);
  }

  void reset() {
    nextWaves = FIRST_WAVES;
    wavesLeft = 0;
  }
}
