package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.ShardInput;

/**
 * Lets one shard among several read input between waves and while it waits for rows. Otherwise its
 * full channels would stop the routers, and routing, reading and running would take turns.
 *
 * <p>What is read meanwhile is parked, as if the channels were longer, so the loan protocol knows
 * nothing of this.
 */
final class ReadAhead implements Intake {
  // A barrier waits for all that is parked.
  private static final int MAX_PARKED = 256;
  private static final long MAX_PARKED_TRANSACTIONS = 32 * 1024;
  private static final long MAX_PARKED_NANOS = 20_000_000;

  private final InputQueue parked;
  private final Backlog backlog;
  private final long budgetBytes;
  private final ShardStatistics statistics;

  ReadAhead(InputQueue parked, Backlog backlog, ShardStatistics statistics, long budgetBytes) {
    this.budgetBytes = budgetBytes;
    this.parked = parked;
    this.backlog = backlog;
    this.statistics = statistics;
  }

  @Override
  public void accept(ShardInput input) {
    parked.accept(input);
  }

  @Override
  public void advance(long watermark) {
    parked.advance(watermark);
  }

  @Override
  public boolean step() throws Exception {
    return parked.step();
  }

  @Override
  public boolean wantsInput() {
    // The routers must hear how much is stored, which only a settled shard can say.
    return isIdle() || (parked.isRestored() && backlog.storedSize() == 0 && !isFull());
  }

  @Override
  public boolean isIdle() {
    return parked.isIdle();
  }

  private boolean isFull() {
    return parked.size() > MAX_PARKED
        || parked.bytes() > budgetBytes
        || parked.transactions() > MAX_PARKED_TRANSACTIONS
        || parked.transactions() * statistics.recentTransactionNanos() > MAX_PARKED_NANOS;
  }
}
