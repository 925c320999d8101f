package io.flinktsp.simulation;

import io.flinktsp.internal.exchange.LoanBatch;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.route.HomePolicy;
import io.flinktsp.internal.route.Router;
import io.flinktsp.internal.shard.ShardDriver;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Runs a {@link Ledger} through one router and several shards, and counts what they send.
 *
 * <p>Messages move in hops. In each, every shard takes what was sent in the one before and works
 * until it needs more. So a watermark takes as many hops as its longest chain of messages.
 */
final class Lockstep implements AutoCloseable {
  /** A cost per transaction at which no policy sees a reason to gather. */
  static final LongSupplier ALWAYS_WORTH_SPREADING = () -> Long.MAX_VALUE;

  private final Wiring wiring;
  private final List<ShardDriver> shards = new ArrayList<>();
  private final Router router;
  private List<Delivery> inFlight = new ArrayList<>();
  private Counts counts;
  private long timestamp;

  private long shardClockNanos;

  /** The cost of a transaction tells the shards how soon to cut a wave that others wait for. */
  Lockstep(Wiring wiring, int shardCount, HomePolicy policy, long nanosPerTransaction)
      throws Exception {
    this.wiring = wiring;
    counts = new Counts(shardCount);
    for (int index = 0; index < shardCount; index++) {
      int self = index;
      shards.add(
          wiring
              .shard(
                  new Store(wiring, self, shardCount, true, List.of()),
                  (shard, message) -> send(self, shard, message))
              .clockNanos(() -> shardClockNanos)
              .build(
                  (input, record, timestamp) -> {
                    counts.transactions[self]++;
                    shardClockNanos += nanosPerTransaction;
                  }));
      shards.get(self).open();
    }

    router = wiring.openRouter(0, 0, () -> 0, wiring.dispatcher(shardCount, policy, this::route));
    settle();
  }

  /** Runs so many watermarks' events, and returns the counts of those alone. */
  Counts run(Supplier<Object> events, int eventsPerWatermark, int watermarks) throws Exception {
    counts = new Counts(shards.size());
    for (; counts.watermarks < watermarks; counts.watermarks++) {
      for (int event = 0; event < eventsPerWatermark; event++) {
        router.accept(events.get(), ++timestamp);
      }
      router.advance(timestamp);
      shards.forEach(shard -> shard.advance(timestamp));
      settle();
    }
    return counts;
  }

  @Override
  public void close() throws Exception {
    router.close();
    for (ShardDriver shard : shards) {
      shard.close();
    }
  }

  private void settle() throws Exception {
    work();
    for (; !inFlight.isEmpty(); counts.hops++) {
      List<Delivery> arriving = inFlight;
      inFlight = new ArrayList<>();
      for (Delivery delivery : arriving) {
        shards.get(delivery.shard).inbox().add(delivery.message);
      }
      work();
    }
    if (!shards.stream().allMatch(ShardDriver::isIdle)) {
      throw new AssertionError("Deadlock");
    }
  }

  private void work() throws Exception {
    for (ShardDriver shard : shards) {
      shard.stepWhilePossible();
    }
  }

  private void route(int shard, ShardInput record) {
    byte[] bytes = Wire.write(wiring.routerEdge, record);
    Bundle bundle = (Bundle) Wire.read(wiring.routerEdge, bytes);
    for (int index = 0; index < bundle.size(); index++) {
      counts.stubs[shard] += bundle.event(index) instanceof Stub ? 1 : 0;
    }
    shards.get(shard).accept(bundle);
  }

  private void send(int from, int to, LoopMessage message) {
    byte[] bytes = Wire.write(wiring.loopEdge, message);
    if (message instanceof LoanBatch parcel) {
      long loans = IntStream.range(0, parcel.size()).filter(row -> parcel.uses(row) > 0).count();
      counts.loanEnds[from] += loans;
      counts.loanEnds[to] += loans;
    }
    counts.messageEnds[from]++;
    counts.messageEnds[to]++;
    counts.messages++;

    inFlight.add(new Delivery(to, Wire.read(wiring.loopEdge, bytes)));
  }

  /** The arrays are by shard. A loan or a message has an end at each shard that handles it. */
  static final class Counts {
    final long[] transactions;
    final long[] stubs;
    final long[] loanEnds;
    final long[] messageEnds;
    long messages;

    long hops;
    int watermarks;

    Counts(int shards) {
      transactions = new long[shards];
      stubs = new long[shards];
      loanEnds = new long[shards];
      messageEnds = new long[shards];
    }
  }

  private record Delivery(int shard, LoopMessage message) {}
}
