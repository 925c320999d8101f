package io.flinktsp.internal.router;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;

/**
 * Spreads transactions over the shards while the hops that this costs fit into the time there is,
 * and otherwise gathers them on one.
 *
 * <p>Spread, a transaction goes to the owner of its hottest row, so the longest chains stay at
 * home. Gathered, all go to shard 0, and a watermark costs two hops whatever the contention.
 *
 * <p>The router cannot see what the functions cost, but it sees the rate at which the shards take
 * its events. Costly functions mean a low rate, with time for hops and work worth spreading. The
 * routers of an operator see like traffic, so they come to agree without a word.
 */
public final class ContentionPolicy implements HomePolicy {
  /** Hops on the critical path, each second, above which waiting for them would set the pace. */
  private static final double GATHER_ABOVE_HOPS_PER_SECOND = 1500;

  private static final double SPREAD_BELOW_HOPS_PER_SECOND = 1000;

  /** Long enough to even out the bursts in which back pressure lets events through. */
  private static final long WINDOW_MICROS = 1_000_000;

  /** While gathering, the sketch only has to notice a change. */
  private static final int BUNDLES_PER_SAMPLE = 8;

  private final ContentionSketch sketch = new ContentionSketch();
  private final int shards;
  private final int routers;

  private boolean gathering;
  private int bundles;

  // The current window.
  private long startMicros = Long.MIN_VALUE;
  private long startPath;
  private long transactions;
  private long sampled;

  /** Makes the policy of one among so many routers of an input. */
  public ContentionPolicy(int shards, int routers) {
    this.shards = shards;
    this.routers = routers;
  }

  @Override
  public int[] homesOf(Bundle bundle, int[] owners) {
    decide(bundle.arrival(0).micros());
    transactions += bundle.size();
    if (!gathering) {
      return spread(bundle, owners);
    }
    if (sampled == 0 || ++bundles % BUNDLES_PER_SAMPLE == 0) {
      spread(bundle, owners);
    }
    return new int[bundle.size()];
  }

  private int[] spread(Bundle bundle, int[] owners) {
    DeclaredKeys keys = bundle.keys();
    int[] homes = new int[bundle.size()];
    for (int index = 0; index < homes.length; index++) {
      int home = (int) (sampled++ % shards); // For a transaction with no keys.
      int best = -1;
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        int score = 2 * sketch.heatOf(keys.code(key)) + (keys.isWrite(key) ? 1 : 0);
        if (score > best) {
          best = score;
          home = owners[key];
        }
      }
      sketch.record(keys, bundle.firstKey(index), bundle.endKey(index), owners, home);
      homes[index] = home;
    }
    return homes;
  }

  private void decide(long nowMicros) {
    if (sampled > 0) {
      long micros = nowMicros - startMicros;
      if (micros < WINDOW_MICROS) {
        return;
      }
      double hopsPerTransaction = (double) (sketch.longestPath() - startPath) / (double) sampled;
      double perSecond = 1e6 * (double) transactions * routers / (double) micros;
      gathering =
          hopsPerTransaction * perSecond
              > (gathering ? SPREAD_BELOW_HOPS_PER_SECOND : GATHER_ABOVE_HOPS_PER_SECOND);
    }
    startMicros = nowMicros;
    startPath = sketch.longestPath();
    transactions = 0;
    sampled = 0;
  }
}
