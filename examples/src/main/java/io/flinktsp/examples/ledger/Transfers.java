package io.flinktsp.examples.ledger;

import io.flinktsp.api.Batching;
import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.ledger.input.Entry;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ledger's table and its one transaction. Public, as Flink requires of records. */
public final class Transfers {
  /** What one account has of one asset. */
  public record Holding(String account, String asset) {}

  /** The name by which savepoints know the ledger's operator. */
  public static final String OPERATOR = "ledger";

  /** What each account holds. A holding with no row has 0. */
  public static final Table<Holding, BigDecimal> BALANCES =
      Table.of("balances", Holding.class, BigDecimal.class).withDefault(BigDecimal.ZERO);

  private static final Duration WHOLE_RUN = ChronoUnit.FOREVER.getDuration();

  private Transfers() {}

  static TransactionFunction<Entry, Outcome<Entry, Void>> function(
      boolean overdraft, boolean dedupe, boolean batched) {
    var declared =
        TransactionFunction.named("transfer", Entry.class).preProcess(Transfers::declare);
    if (dedupe) {
      declared = declared.idempotent(Entry::id, Transfers::payload, WHOLE_RUN);
    }
    if (batched) {
      declared = declared.batched(Batching.byId(Entry::batch));
    }
    return declared.procedure((entry, tx) -> transfer(entry, tx, overdraft));
  }

  private static Holding payer(Entry entry) {
    return new Holding(entry.from(), entry.asset());
  }

  private static Holding payee(Entry entry) {
    return new Holding(entry.to(), entry.asset());
  }

  /** The lengths keep apart rows whose names would run together into the same text. */
  private static String payload(Entry entry) {
    return Stream.of(entry.from(), entry.to(), entry.asset(), Decimals.format(entry.amount()))
        .map(part -> part.length() + ":" + part)
        .collect(Collectors.joining());
  }

  private static void declare(Entry entry, Keys keys) {
    keys.orderBy(entry.orderKey());
    if (!entry.from().isEmpty()) {
      keys.write(BALANCES, payer(entry));
    }
    if (!entry.to().isEmpty()) {
      keys.write(BALANCES, payee(entry));
    }
  }

  private static void transfer(Entry entry, Transaction tx, boolean overdraft) {
    if (entry.batchProblem() != null) {
      tx.abort("its batch has an invalid row: " + entry.batchProblem());
      return;
    }
    if (!entry.from().isEmpty()) {
      BigDecimal left = add(tx, payer(entry), entry.amount().negate());
      // A table invariant would let an account send itself more than it has.
      if (left.signum() < 0 && !overdraft) {
        tx.abort("insufficient funds: short by " + Decimals.format(left.negate()));
        return;
      }
    }
    if (!entry.to().isEmpty()) {
      add(tx, payee(entry), entry.amount());
    }
  }

  private static BigDecimal add(Transaction tx, Holding holding, BigDecimal amount) {
    BigDecimal balance = tx.get(BALANCES, holding).add(amount);
    tx.put(BALANCES, holding, balance);
    return balance;
  }
}
