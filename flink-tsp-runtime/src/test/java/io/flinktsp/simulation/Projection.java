package io.flinktsp.simulation;

import io.flinktsp.internal.route.ContentionPolicy;
import io.flinktsp.internal.route.HomePolicy;
import io.flinktsp.simulation.Lockstep.Counts;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Prints the table of docs/shards.md. Its name keeps it out of ordinary builds. Run it with {@code
 * mvn -q -pl flink-tsp-runtime test -Dtest=Projection}.
 */
class Projection {
  static final HomePolicy GATHERED = (bundle, owners) -> new int[bundle.size()];

  // The cost model. These are assumptions.
  private static final long TRANSACTION_NANOS = 500;
  private static final long COSTLY_ROW_NANOS = 10_000;
  private static final long STUB_NANOS = 100;
  private static final long LOAN_END_NANOS = 200;
  private static final long MESSAGE_END_NANOS = 5_000;
  private static final long HOP_NANOS = 200_000;

  private static final int WARM_UP_WATERMARKS = 2;
  private static final int WATERMARKS = 10;

  private static final List<Case> CASES =
      List.of(
          new Case("cheap", 10_000, 0.6, TRANSACTION_NANOS),
          new Case("hot", 10_000, 0.99, TRANSACTION_NANOS),
          new Case("wide", 1_000_000, 0, TRANSACTION_NANOS),
          new Case(
              "costly",
              10_000,
              0.6,
              TRANSACTION_NANOS + Ledger.ROWS_PER_TRANSACTION * COSTLY_ROW_NANOS));

  @Test
  void printTable() throws Exception {
    System.out.println(
        "| Case | Homes | Shards | Stubs | Loans | Messages | Bytes | Busiest shard | Hops"
            + " | Projected speed |");
    System.out.println("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (Case each : CASES) {
      for (int shards = 2; shards <= 64; shards *= 2) {
        printRow(
            each,
            "spread",
            each.count(shards, new ContentionPolicy(shards, Lockstep.ALWAYS_WORTH_SPREADING)));
      }
      for (int shards = 2; shards <= 64; shards *= 2) {
        printRow(each, "gathered", each.count(shards, GATHERED));
      }
    }
  }

  private static void printRow(Case each, String homes, Counts counts) {
    int shards = counts.transactions.length;
    double transactions = (double) LongStream.of(counts.transactions).sum();
    long[] work = IntStream.range(0, shards).mapToLong(s -> each.workNanos(counts, s)).toArray();
    double busiestNanos = (double) LongStream.of(work).max().orElseThrow();
    double nanos = busiestNanos + (double) (counts.hops * HOP_NANOS);
    System.out.printf(
        Locale.ROOT,
        "| `%s` | %s | %d | %.2f | %.2f | %.3f | %.0f | %.0f%% | %.0f | %.2f |%n",
        each.name,
        homes,
        shards,
        (double) LongStream.of(counts.stubs).sum() / transactions,
        (double) LongStream.of(counts.loanEnds).sum() / 2 / transactions,
        (double) counts.messages / transactions,
        (double) counts.bytes / transactions,
        100 * busiestNanos / (double) LongStream.of(work).sum(),
        (double) counts.hops / counts.watermarks,
        transactions * (double) each.transactionNanos / nanos);
  }

  private record Case(String name, int keys, double skew, long transactionNanos) {
    Counts count(int shards, HomePolicy policy) throws Exception {
      Ledger ledger = new Ledger(keys, skew);
      try (Lockstep job = new Lockstep(shards, policy, transactionNanos)) {
        job.run(ledger, WARM_UP_WATERMARKS);
        return job.run(ledger, WATERMARKS);
      }
    }

    long workNanos(Counts counts, int shard) {
      return counts.transactions[shard] * transactionNanos
          + counts.stubs[shard] * STUB_NANOS
          + counts.loanEnds[shard] * LOAN_END_NANOS
          + counts.messageEnds[shard] * MESSAGE_END_NANOS;
    }
  }
}
