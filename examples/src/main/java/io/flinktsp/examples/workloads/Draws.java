package io.flinktsp.examples.workloads;

/**
 * The random numbers of one event: a SplitMix64 sequence that starts from the seed and the index.
 * It lives for one call, so the compiler need not allocate it.
 */
public final class Draws {
  static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  private long state;

  public Draws(long seed, long index) {
    state = mix(mix(seed) + index * GOLDEN_RATIO);
  }

  static long mix(long bits) {
    long mixed = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }

  public long next() {
    state += GOLDEN_RATIO;
    return mix(state);
  }

  /** Returns a number from {@code least} to {@code most}, both included. */
  public int between(int least, int most) {
    return least + (int) (((next() >>> 32) * (most - least + 1L)) >>> 32);
  }

  public boolean chance(double probability) {
    return (next() >>> 11) * 0x1p-53 < probability;
  }
}
