package io.flinktsp.simulation;

import io.flinktsp.internal.route.ContentionPolicy;
import io.flinktsp.simulation.Lockstep.Counts;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Prints the projection of the manual's page on shards. It is run by name, and checks only that
 * each run ends.
 */
class Projection {
  // The cost model. These are assumptions, rounded from the profiles of the benchmark.
  private static final long TRANSACTION_NANOS = 2_400;
  private static final long STUB_NANOS = 500;
  private static final long LOAN_END_NANOS = 1_000;
  private static final long MESSAGE_END_NANOS = 20_000;
  private static final long HOP_NANOS = 200_000;

  private static final int WATERMARKS = 2;
  private static final int KEYS_PER_SHARD = 125_000;

  @Test
  void printTable() throws Exception {
    System.out.println(
        "| Case | Shards | Loans for each transaction | Messages of a shard | Hops | Projected speed |");
    System.out.println("|---|--:|--:|--:|--:|--:|");
    for (int shards : new int[] {8, 16, 64}) {
      printRow("tenants", Tenants.count(shards, true, WATERMARKS));
    }
    for (int shards : new int[] {8, 16, 64}) {
      try (Lockstep job =
          new Lockstep(
              Ledger.wiring(),
              shards,
              new ContentionPolicy(shards, Lockstep.ALWAYS_WORTH_SPREADING),
              0)) {
        printRow(
            "uniform",
            job.run(
                new Ledger(KEYS_PER_SHARD * shards, 0)::next,
                Ledger.EVENTS_PER_WATERMARK * shards,
                WATERMARKS));
      }
    }
  }

  private static void printRow(String name, Counts counts) {
    int shards = counts.transactions.length;
    double transactions = (double) LongStream.of(counts.transactions).sum();
    long busiestNanos =
        IntStream.range(0, shards).mapToLong(shard -> workNanos(counts, shard)).max().orElseThrow();
    System.out.printf(
        Locale.ROOT,
        "| %s | %d | %.2f | %.0f | %.0f | %.1f |%n",
        name,
        shards,
        (double) LongStream.of(counts.loanEnds).sum() / 2 / transactions,
        (double) counts.messages / shards / counts.watermarks,
        (double) counts.hops / counts.watermarks,
        transactions * TRANSACTION_NANOS / (double) (busiestNanos + counts.hops * HOP_NANOS));
  }

  private static long workNanos(Counts counts, int shard) {
    return counts.transactions[shard] * TRANSACTION_NANOS
        + counts.stubs[shard] * STUB_NANOS
        + counts.loanEnds[shard] * LOAN_END_NANOS
        + counts.messageEnds[shard] * MESSAGE_END_NANOS;
  }
}
