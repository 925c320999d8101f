package io.flinktsp.internal.route;

/**
 * How much work one router has lately given each shard, as a price in units of a row's heat. The
 * price is too low to move a hot row, so it is the cold transactions that even the shards out.
 */
final class Loads {
  private static final int MAX_PRICE = 8;
  private static final int WORK_PER_PRICE = 16;
  private static final int WORK_PER_PRICING = 128;

  /** Beyond this, a lead would only delay the answer to a change. */
  private static final int MAX_LEAD = 2 * MAX_PRICE * WORK_PER_PRICE;

  /** How far each shard is ahead of the average. */
  private final int[] leads;

  private final int[] prices;
  private int unpriced;

  Loads(int shards) {
    leads = new int[shards];
    prices = new int[shards];
  }

  int priceOf(int shard) {
    return prices[shard];
  }

  void add(int shard, int work) {
    leads[shard] += work;
    unpriced += work;
    if (unpriced >= Math.max(WORK_PER_PRICING, leads.length)) {
      reprice();
    }
  }

  private void reprice() {
    int average = unpriced / leads.length;
    unpriced %= leads.length;
    for (int shard = 0; shard < leads.length; shard++) {
      leads[shard] = clamp(leads[shard] - average, MAX_LEAD);
      prices[shard] = clamp(leads[shard] / WORK_PER_PRICE, MAX_PRICE);
    }
  }

  private static int clamp(int value, int most) {
    return Math.max(-most, Math.min(most, value));
  }
}
