package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.BANKS;
import static io.flinktsp.examples.payments.Tables.BY_EMAIL;
import static io.flinktsp.examples.payments.Tables.ENTRIES;
import static io.flinktsp.examples.payments.Tables.HOLDS;
import static io.flinktsp.examples.payments.Tables.SPENT;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.payments.Accounts.Fee;
import io.flinktsp.examples.payments.Request.Deposit;
import io.flinktsp.examples.payments.Request.SignUp;
import io.flinktsp.examples.payments.Schema.Account;
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.EntryId;
import io.flinktsp.examples.payments.Schema.Kind;
import io.flinktsp.examples.payments.Schema.LedgerEntry;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * An earlier release of the service, to upgrade from. It has only sign-ups, deposits and fees. Its
 * accounts have no limit and nothing held, and it finds an email by a scan, having no index.
 */
final class FirstRelease {
  /** The limit that the migration gives to each account. */
  static final long DAILY_LIMIT = 450;

  public record FirstAccount(String email, long balance) {}

  private static final Table<AccountId, FirstAccount> FIRST_ACCOUNTS =
      Table.of("accounts", AccountId.class, FirstAccount.class)
          .partitionedBy("bank")
          .withHistory(Duration.ofDays(35));

  private static final TransactionFunction<Fee, Outcome<Fee, Long>> FEE =
      TransactionFunction.named("fee", Fee.class)
          .preProcess((fee, keys) -> declare(keys, fee.account().bank()))
          .schedulesItself(Duration.ofDays(28))
          .procedure(Long.class, FirstRelease::charge);

  private static final TransactionFunction<SignUp, Outcome<SignUp, Void>> SIGN_UP =
      TransactionFunction.named("sign-up", SignUp.class)
          .preProcess((request, keys) -> declare(keys, request.account().bank()))
          .schedules(FEE, Duration.ofDays(28))
          .procedure(FirstRelease::signUp);

  private static final TransactionFunction<Deposit, Outcome<Deposit, Long>> DEPOSIT =
      TransactionFunction.named("deposit", Deposit.class)
          .preProcess((deposit, keys) -> declare(keys, deposit.account().bank()))
          .idempotent(
              deposit -> deposit.account().text() + "\n" + deposit.id(),
              deposit -> String.valueOf(deposit.cents()),
              Books.RETRY_TIME)
          .procedure(Long.class, FirstRelease::deposit);

  private FirstRelease() {}

  static DataStream<Outcome<?, ?>> outcomes(DataStream<Request> requests) {
    // A stream of the sealed type would need a function for each kind of request.
    DataStream<Object> known = requests.map(request -> request, Types.GENERIC(Object.class));
    return TransactionalOperator.builder("payments")
        .tables(FIRST_ACCOUNTS, ENTRIES, BANKS)
        .inputs(known, SIGN_UP, DEPOSIT)
        .build()
        .allOutcomes(SIGN_UP, DEPOSIT, FEE);
  }

  /** Returns the present release's tables, with a migration from this one's. */
  static Table<?, ?>[] upgradedTables() {
    var accounts =
        ACCOUNTS.withMigration(
            FirstAccount.class, old -> new Account(old.email(), DAILY_LIMIT, old.balance(), 0));
    return new Table<?, ?>[] {accounts, ENTRIES, SPENT, HOLDS, BANKS};
  }

  private static void declare(Keys keys, String bank) {
    keys.writePartition(FIRST_ACCOUNTS, bank).writePartition(ENTRIES, bank).write(BANKS, bank);
  }

  private static void signUp(SignUp request, Transaction tx) {
    AccountId id = request.account();
    Books.require(tx.find(FIRST_ACCOUNTS, id).isEmpty(), "the account exists");
    Books.require(
        tx.range(FIRST_ACCOUNTS, id.bank()).stream()
            .noneMatch(row -> row.getValue().email().equalsIgnoreCase(request.email())),
        BY_EMAIL.rejection());
    tx.put(FIRST_ACCOUNTS, id, new FirstAccount(request.email(), 0));
    Fee first = new Fee(id, tx.timestamp(), 1);
    tx.schedule(FEE, id.text(), first, first.delayFrom(tx.timestamp()));
  }

  private static long deposit(Deposit deposit, Transaction tx) {
    Books.require(deposit.cents() > 0, "the amount is not positive");
    Books.require(tx.find(FIRST_ACCOUNTS, deposit.account()).isPresent(), "no such account");
    Books.addToBank(tx, deposit.account().bank(), /* deposits= */ deposit.cents(), /* fees= */ 0);
    return post(tx, deposit.account(), Kind.DEPOSIT, deposit.cents());
  }

  private static long charge(Fee fee, Transaction tx) {
    AccountId id = fee.account();
    long cents = Math.min(300, tx.get(FIRST_ACCOUNTS, id).balance());
    if (cents > 0) {
      post(tx, id, Kind.FEE, -cents);
      Books.addToBank(tx, id.bank(), /* deposits= */ 0, /* fees= */ cents);
    }
    Fee next = new Fee(id, fee.openedAt(), fee.month() + 1);
    tx.schedule(tx.self(), id.text(), next, next.delayFrom(tx.timestamp()));
    return cents;
  }

  private static long post(Transaction tx, AccountId id, Kind kind, long cents) {
    FirstAccount account = tx.get(FIRST_ACCOUNTS, id);
    long balance = account.balance() + cents;
    long number = tx.range(ENTRIES, id.bank(), id.number()).keys().count() + 1;
    tx.put(FIRST_ACCOUNTS, id, new FirstAccount(account.email(), balance));
    tx.put(
        ENTRIES,
        new EntryId(id.bank(), id.number(), number),
        new LedgerEntry(number, tx.timestamp(), kind, cents, balance));
    return balance;
  }
}
