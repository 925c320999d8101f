package io.flinktsp.examples.workloads;

import org.jspecify.annotations.Nullable;

/**
 * Draws key k with a weight of 1 / (k + 1)^skew, in constant time, by Walker's alias method: each
 * key has a bucket of equal size, and gives what it does not need of it to one other key.
 */
public final class Zipf {
  private static final long LOW_HALF = 0xffff_ffffL;

  /** A table can take 80 MB, and each copy of a workload in a JVM needs the same. */
  private static volatile @Nullable Zipf latest;

  private final int keys;
  private final double skew;

  /** A bucket's own share in the high half, and the other key in the low. Empty with no skew. */
  private final long[] buckets;

  private Zipf(int keys, double skew) {
    this.keys = keys;
    this.skew = skew;
    this.buckets = skew == 0 ? new long[0] : buckets(needs(keys, skew));
  }

  /** Returns the distribution over the keys from 0. */
  public static Zipf of(int keys, double skew) {
    Zipf zipf = latest;
    if (zipf == null || zipf.keys != keys || zipf.skew != skew) {
      zipf = new Zipf(keys, skew);
      latest = zipf;
    }
    return zipf;
  }

  /** Turns 64 random bits into a key. */
  public long key(long bits) {
    long bucket = ((bits >>> 32) * keys) >>> 32;
    if (buckets.length == 0) {
      return bucket;
    }
    long entry = buckets[(int) bucket];
    // A mask in place of a branch, which the processor could not predict.
    long isOwn = ((bits & LOW_HALF) - (entry >>> 32)) >> 63;
    return (bucket & isOwn) | (entry & LOW_HALF & ~isOwn);
  }

  /** Returns how many buckets each key needs. */
  private static double[] needs(int keys, double skew) {
    double[] needs = new double[keys];
    double total = 0;
    for (int key = 0; key < keys; key++) {
      // StrictMath gives the same bits, and so the same events, on every JVM.
      needs[key] = StrictMath.pow(key + 1.0, -skew);
      total += needs[key];
    }
    for (int key = 0; key < keys; key++) {
      needs[key] *= keys / total;
    }
    return needs;
  }

  private static long[] buckets(double[] needs) {
    int keys = needs.length;
    long[] buckets = new long[keys];
    // Two stacks in one array: keys with room to spare from the left, the others from the right.
    int[] stacks = new int[keys];
    int small = 0;
    int large = keys;
    for (int key = 0; key < keys; key++) {
      buckets[key] = key;
      stacks[needs[key] < 1 ? small++ : --large] = key;
    }
    while (small > 0 && large < keys) {
      int giver = stacks[--small];
      int taker = stacks[large];
      buckets[giver] = ((long) (needs[giver] * 0x1p32) << 32) | taker;
      needs[taker] -= 1 - needs[giver];
      if (needs[taker] < 1) {
        large++;
        stacks[small++] = taker;
      }
    }
    return buckets;
  }
}
