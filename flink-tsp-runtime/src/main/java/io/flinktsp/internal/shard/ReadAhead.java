package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ShardInput;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Lets one shard among several read input between waves and while it waits for rows. Otherwise its
 * full channels would stop the routers, and routing, reading and running would take turns.
 *
 * <p>What is read meanwhile is parked, as if the channels were longer, so the loan protocol knows
 * nothing of this. The host must {@linkplain Host#wake wake} when another shard sends something.
 */
public final class ReadAhead implements Intake {
  // A barrier waits for all that is parked.
  private static final int MAX_PARKED = 256;
  private static final long MAX_PARKED_TRANSACTIONS = 32 * 1024;
  private static final long MAX_PARKED_NANOS = 20_000_000;

  private final Shard shard;
  private final Backlog backlog;
  private final Host host;
  private final Queue<Parked> parked = new ArrayDeque<>();
  private long parkedTransactions;

  /** The watermark that the shard is working toward. */
  private @Nullable Long open;

  private boolean restored;

  public ReadAhead(Shard shard, Backlog backlog, Host host) {
    this.shard = shard;
    this.backlog = backlog;
    this.host = host;
  }

  @Override
  public void accept(ShardInput input) throws Exception {
    park(new Parked(input, 0));
  }

  @Override
  public void advance(long watermark) throws Exception {
    park(new Parked(null, watermark));
  }

  @Override
  public void finish() throws Exception {
    while (!tryFinish()) {
      host.settle();
    }
  }

  @Override
  public boolean tryFinish() throws Exception {
    while (settleOrPause()) {
      if (open != null) {
        host.emitWatermark(open);
        open = null;
      }
      Parked next = parked.poll();
      if (next == null) {
        return true;
      }
      parkedTransactions -= next.transactions();
      if (next.input != null) {
        shard.accept(next.input);
      } else {
        shard.advance(next.watermark);
        open = next.watermark;
      }
    }
    return false;
  }

  @Override
  public void close() {}

  private void park(Parked next) throws Exception {
    parked.add(next);
    parkedTransactions += next.transactions();
    while (!tryFinish() && isFull()) {
      host.settle();
    }
  }

  /** The routers must hear how much is stored, which only a settled shard can say. */
  private boolean settleOrPause() throws Exception {
    if (restored && backlog.storedSize() == 0) {
      return host.trySettle();
    }
    host.settle();
    restored = true;
    return true;
  }

  private boolean isFull() {
    return parked.size() > MAX_PARKED
        || parkedTransactions > MAX_PARKED_TRANSACTIONS
        || parkedTransactions * shard.tally().recentTransactionNanos() > MAX_PARKED_NANOS;
  }

  /** A record, or else a watermark. */
  private record Parked(@Nullable ShardInput input, long watermark) {
    int transactions() {
      return input instanceof Bundle bundle ? bundle.size() : 0;
    }
  }
}
