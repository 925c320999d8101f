package io.flinktsp.benchmarks.partitions;

import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.math.BigDecimal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;

/** A job that keeps each account's entries in a partition. */
public final class Statements {
  static final int PAGE = 20;

  private static final Table<EntryKey, Entry> ENTRIES =
      Table.of("entries", EntryKey.class, Entry.class).partitionedBy("account");

  private Statements() {}

  /** The key of an entry. */
  public record EntryKey(int account, long number) {}

  /** An entry, which follows from its number so that each answer can be checked. */
  public record Entry(BigDecimal amount, String text) {
    static Entry of(long number) {
      return new Entry(
          BigDecimal.valueOf(number, 2),
          "Payment " + Long.toHexString(number * 0x9E3779B97F4A7C15L));
    }
  }

  /** Writes so many entries from the number on or, with none, reads the page before it. */
  public record Request(int account, long number, int writes) {}

  /** A wrong page fails the job. */
  static JobGraph job(Configuration config) {
    var function =
        TransactionFunction.named("statement", Request.class)
            .preProcess((request, keys) -> keys.writePartition(ENTRIES, request.account()))
            .procedure(Statements::run);
    return Phases.job(config, ENTRIES, function);
  }

  private static void run(Request request, Transaction tx) {
    for (long number = request.number(); number < request.number() + request.writes(); number++) {
      tx.put(ENTRIES, new EntryKey(request.account(), number), Entry.of(number));
    }
    if (request.writes() == 0) {
      var page =
          tx
              .range(ENTRIES, request.account())
              .lessThan(request.number())
              .descending()
              .limit(PAGE)
              .stream()
              .toList();
      for (int at = 0; at < PAGE; at++) {
        long number = request.number() - 1 - at;
        if (page.get(at).getKey().number() != number
            || page.get(at).getValue().amount().unscaledValue().longValue() != number) {
          throw new IllegalStateException("The page for " + request + " is " + page);
        }
      }
    }
  }
}
