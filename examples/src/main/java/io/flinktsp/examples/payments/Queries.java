package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.ENTRIES;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.payments.Request.PastBalance;
import io.flinktsp.examples.payments.Request.Statement;
import io.flinktsp.examples.payments.Schema.LedgerEntry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** Requests that only read. Each sees all that came before it in the order. */
final class Queries {
  private static final int LARGEST_PAGE = 1_000;

  /** For the next page, a client passes the number of this one's last entry. */
  static final TransactionFunction<Statement, Outcome<Statement, List<LedgerEntry>>> STATEMENT =
      TransactionFunction.named("statement", Statement.class)
          .preProcess((request, keys) -> keys.readPartition(ENTRIES, request.account().bank()))
          .procedure(Types.LIST(TypeInformation.of(LedgerEntry.class)), Queries::page);

  /** A day that the table's history does not reach fails, with the earliest time that it does. */
  static final TransactionFunction<PastBalance, Outcome<PastBalance, Long>> PAST_BALANCE =
      TransactionFunction.named("past-balance", PastBalance.class)
          .preProcess((request, keys) -> keys.read(ACCOUNTS, request.account()))
          .procedure(Long.class, Queries::pastBalance);

  private Queries() {}

  private static List<LedgerEntry> page(Statement request, Transaction tx) {
    Books.require(
        request.pageSize() >= 1 && request.pageSize() <= LARGEST_PAGE,
        "the page size is not from 1 to " + LARGEST_PAGE);
    return tx
        .range(ENTRIES, request.account().bank(), request.account().number())
        .lessThan(request.before())
        .descending()
        .limit(request.pageSize())
        .stream()
        .map(Map.Entry::getValue)
        .toList();
  }

  private static long pastBalance(PastBalance request, Transaction tx) {
    Books.require(request.daysAgo() >= 1, "the day has not ended");
    long day = Duration.ofDays(1).toMillis();
    long endOfDay = (Math.floorDiv(tx.timestamp(), day) - request.daysAgo() + 1) * day - 1;
    return tx.findAsOf(ACCOUNTS, request.account(), endOfDay)
        .orElseThrow(() -> new AbortException("the account was not open then"))
        .balance();
  }
}
