package io.flinktsp.internal.route;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import java.util.function.LongSupplier;

/**
 * Spreads transactions over the shards if that saves more time than its hops take, and otherwise
 * gathers them on one.
 *
 * <p>Spread, a transaction goes to the owner of its hottest row, so the longest chains stay at
 * home, and one with only cold rows to an owner that has had less work. Gathered, all go to shard
 * 0, and a watermark costs two hops whatever the contention.
 *
 * <p>The routers of an operator see like traffic and hear of the same cost, so they come to agree.
 */
public final class ContentionPolicy implements HomePolicy {
  /** A trip through the network to a tail, and on to a shard that is in the middle of a wave. */
  private static final double HOP_NANOS = 500_000;

  /** What a home spends on a transaction beside running it: reading it, and its loans. */
  private static final double OVERHEAD_NANOS = 700;

  /** How much better the other choice must look, so that a close call does not flap. */
  private static final double MARGIN = 1.25;

  private static final int TRANSACTIONS_PER_DECISION = 8192;
  private static final int NONE = -1;

  /** Hops that take less than this share of what spreading saves leave no doubt about it. */
  private static final double HARMLESS_SHARE = 0.25;

  /** While gathering, or spreading with no doubt, the sketch only has to notice a change. */
  private static final int BUNDLES_PER_SAMPLE = 16;

  private final ContentionSketch sketch = new ContentionSketch();
  private final Loads loads;
  private final int shards;
  private final LongSupplier transactionNanos;

  private boolean gathering;
  private boolean hasEstimate;
  private double hopsPerTransaction;
  private int bundles;
  private int nextForKeyless;

  // Since the last decision.
  private long startPath;
  private int sampled;

  /** Takes the number of shards, and what they have measured of a transaction's running time. */
  public ContentionPolicy(int shards, LongSupplier transactionNanos) {
    this.shards = shards;
    loads = new Loads(shards);
    this.transactionNanos = transactionNanos;
  }

  @Override
  public int[] homesOf(Bundle bundle, int[] owners) {
    double saved = (OVERHEAD_NANOS + (double) transactionNanos.getAsLong()) * (shards - 1) / shards;
    gathering = hopsPerTransaction * HOP_NANOS > (gathering ? saved / MARGIN : saved * MARGIN);
    boolean isSample = ++bundles % BUNDLES_PER_SAMPLE == 0;
    if (!gathering) {
      boolean isHarmless = hasEstimate && hopsPerTransaction * HOP_NANOS < saved * HARMLESS_SHARE;
      return spread(bundle, owners, isSample || !isHarmless);
    }
    if (isSample) {
      spread(bundle, owners, true);
    }
    return new int[bundle.size()];
  }

  private int[] spread(Bundle bundle, int[] owners, boolean records) {
    int[] homes = new int[bundle.size()];
    long[] rows = new long[bundle.keys().size()];
    for (int index = 0; index < homes.length; index++) {
      int from = bundle.firstKey(index);
      int to = bundle.endKey(index);
      int home = records ? NONE : soleOwner(owners, from, to);
      if (home == NONE) {
        home = bestOwner(bundle.keys(), from, to, owners, rows);
      }
      if (records) {
        sketch.record(rows, from, to, owners, home);
        sampled++;
      }
      loads.add(home, Math.max(1, to - from));
      homes[index] = home;
    }
    if (sampled >= TRANSACTIONS_PER_DECISION) {
      hopsPerTransaction = (double) (sketch.longestPath() - startPath) / sampled;
      hasEstimate = true;
      startPath = sketch.longestPath();
      sampled = 0;
    }
    return homes;
  }

  /** Picks the home of a transaction by its keys, and notes what the sketch knows them by. */
  private int bestOwner(DeclaredKeys keys, int from, int to, int[] owners, long[] rows) {
    int home = NONE;
    int best = Integer.MIN_VALUE;
    for (int key = from; key < to; key++) {
      if (owners[key] < 0) {
        continue;
      }
      rows[key] = rowOf(keys, key);
      int score =
          2 * sketch.heatOf(rows[key]) + (keys.isWrite(key) ? 1 : 0) - loads.priceOf(owners[key]);
      if (score > best) {
        best = score;
        home = owners[key];
      }
    }
    if (home == NONE) {
      home = nextForKeyless;
      nextForKeyless = (home + 1) % shards;
    }
    return home;
  }

  /** Returns the shard that owns all of a transaction's rows, or NONE. */
  private static int soleOwner(int[] owners, int from, int to) {
    int sole = NONE;
    for (int key = from; key < to; key++) {
      if (owners[key] >= 0) {
        if (sole != NONE && sole != owners[key]) {
          return NONE;
        }
        sole = owners[key];
      }
    }
    return sole;
  }

  /** Single rows of a partition are lent one by one, so the first stands for them. */
  private static long rowOf(DeclaredKeys keys, int key) {
    return keys.opensAll(key)
        ? keys.code(key)
        : DeclaredKeys.hashOf(0, keys.code(key), requireNonNull(keys.rows(key)).key(0));
  }
}
