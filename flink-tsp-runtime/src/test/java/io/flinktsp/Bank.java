package io.flinktsp;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;

/** A small application for the tests that spell out their events. */
public final class Bank {
  public static final Table<String, Long> ACCOUNTS =
      Table.of("accounts", String.class, Long.class)
          .withDefault(0L)
          .withInvariant(balance -> balance >= 0, "overdrawn");

  /** Results in the new balance. */
  public static final TransactionFunction<Deposit, Outcome<Deposit, Long>> DEPOSIT =
      TransactionFunction.named("deposit", Deposit.class)
          .preProcess((d, keys) -> keys.write(ACCOUNTS, d.account()))
          .operations(
              Types.LONG, (d, ops) -> ops.modify(ACCOUNTS, d.account(), old -> old + d.amount()));

  /** Results in the new balance of the payer. */
  public static final TransactionFunction<Transfer, Outcome<Transfer, Long>> TRANSFER =
      TransactionFunction.named("transfer", Transfer.class)
          .preProcess((t, keys) -> keys.write(ACCOUNTS, t.from()).write(ACCOUNTS, t.to()))
          .procedure(
              Types.LONG,
              (t, tx) -> {
                tx.put(ACCOUNTS, t.from(), tx.get(ACCOUNTS, t.from()) - t.amount());
                tx.put(ACCOUNTS, t.to(), tx.get(ACCOUNTS, t.to()) + t.amount());
                return tx.get(ACCOUNTS, t.from());
              });

  private Bank() {}

  public record Deposit(String account, long amount) {}

  public record Transfer(String from, String to, long amount) {}

  public static TestDriver.Builder driver() {
    return TestDriver.builder().tables(ACCOUNTS).functions(DEPOSIT, TRANSFER);
  }

  /** Writes each outcome as its status, and its result or reason unless it is late. */
  public static List<String> summary(List<? extends Outcome<?, ?>> outcomes) {
    return outcomes.stream()
        .map(
            outcome ->
                switch (outcome.status()) {
                  case COMMITTED -> "COMMITTED " + outcome.result();
                  case REJECTED, FAILED -> outcome.status() + " " + outcome.reason();
                  case LATE -> "LATE";
                  case DUPLICATE -> "duplicate";
                })
        .toList();
  }
}
