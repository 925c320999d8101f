package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.BANKS;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.payments.Request.ChangeEmail;
import io.flinktsp.examples.payments.Request.Close;
import io.flinktsp.examples.payments.Request.SignUp;
import io.flinktsp.examples.payments.Schema.Account;
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;

/** An account's life: its opening, its email, its monthly fee and its end. */
final class Accounts {
  /** The fee that is due so many months after the opening. */
  public record Fee(AccountId account, long openedAt, int month) {
    /** Counts from the opening, so that after a short month the fee returns to the 31st. */
    Duration delayFrom(long now) {
      return Duration.between(
          Instant.ofEpochMilli(now),
          Instant.ofEpochMilli(openedAt).atOffset(ZoneOffset.UTC).plusMonths(month));
    }
  }

  private static final long FEE_CENTS = 300;
  private static final Duration SHORTEST_MONTH = Duration.ofDays(28);

  /** Takes no more than is available, since a rejected fee would not schedule the next one. */
  static final TransactionFunction<Fee, Outcome<Fee, Long>> FEE =
      TransactionFunction.named("fee", Fee.class)
          .preProcess((fee, keys) -> declareBank(keys, fee.account().bank()))
          .schedulesItself(SHORTEST_MONTH)
          .procedure(
              Long.class,
              (fee, tx) -> {
                AccountId id = fee.account();
                long cents = Math.min(FEE_CENTS, Books.account(tx, id).available());
                if (cents > 0) {
                  Books.post(tx, id, Kind.FEE, -cents);
                  Books.addToBank(tx, id.bank(), /* deposits= */ 0, /* fees= */ cents);
                }
                Fee next = new Fee(id, fee.openedAt(), fee.month() + 1);
                tx.schedule(tx.self(), id.text(), next, next.delayFrom(tx.timestamp()));
                return cents;
              });

  /** Needs no check of the email: the unique index rejects one that is taken. */
  static final TransactionFunction<SignUp, Outcome<SignUp, Void>> SIGN_UP =
      TransactionFunction.named("sign-up", SignUp.class)
          .preProcess((request, keys) -> keys.write(ACCOUNTS, request.account()))
          .schedules(FEE, SHORTEST_MONTH)
          .procedure(Accounts::signUp);

  /** The same for a caller who waits, and may ask again. */
  static final TransactionFunction<SignUp, Outcome<SignUp, Void>> SIGN_UP_ONCE =
      TransactionFunction.named("sign-up", SignUp.class)
          .preProcess((request, keys) -> keys.write(ACCOUNTS, request.account()))
          .idempotent(
              request -> request.account().text() + "\n" + request.email(),
              request -> String.valueOf(request.dailyLimit()),
              Books.RETRY_TIME)
          .schedules(FEE, SHORTEST_MONTH)
          .procedure(Accounts::signUp);

  static final TransactionFunction<ChangeEmail, Outcome<ChangeEmail, Void>> CHANGE_EMAIL =
      TransactionFunction.named("change-email", ChangeEmail.class)
          .preProcess((request, keys) -> keys.write(ACCOUNTS, request.account()))
          .procedure(
              (request, tx) -> {
                AccountId id = request.account();
                tx.put(ACCOUNTS, id, Books.account(tx, id).withEmail(request.email()));
              });

  static final TransactionFunction<Close, Outcome<Close, Long>> CLOSE =
      TransactionFunction.named("close", Close.class)
          .preProcess((request, keys) -> declareBank(keys, request.account().bank()))
          .cancels(FEE)
          .procedure(
              Long.class,
              (request, tx) -> {
                AccountId id = request.account();
                tx.cancel(FEE, id.text());
                Account account = Books.account(tx, id);
                Books.require(account.held() == 0, "a hold is open");
                Books.post(tx, id, Kind.PAYOUT, -account.balance());
                Books.addToBank(tx, id.bank(), /* deposits= */ -account.balance(), /* fees= */ 0);
                tx.delete(ACCOUNTS, id);
                return account.balance();
              });

  private Accounts() {}

  private static void declareBank(Keys keys, String bank) {
    Books.declarePosts(keys, bank).write(BANKS, bank);
  }

  private static void signUp(SignUp request, Transaction tx) {
    AccountId id = request.account();
    Books.require(request.dailyLimit() >= 0, "the daily limit is negative");
    Books.require(tx.find(ACCOUNTS, id).isEmpty(), "the account exists");
    tx.put(ACCOUNTS, id, new Account(request.email(), request.dailyLimit(), 0, 0));
    Fee first = new Fee(id, tx.timestamp(), 1);
    tx.schedule(FEE, id.text(), first, first.delayFrom(tx.timestamp()));
  }
}
