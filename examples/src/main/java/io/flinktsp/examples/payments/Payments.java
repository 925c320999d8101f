package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.BANKS;
import static io.flinktsp.examples.payments.Tables.BY_EMAIL;
import static io.flinktsp.examples.payments.Tables.SPENT;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.payments.Request.Deposit;
import io.flinktsp.examples.payments.Request.Pay;
import io.flinktsp.examples.payments.Schema.AccountDay;
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.Kind;

/** Money that moves at once. An id is the client's own, so it counts for one account only. */
final class Payments {
  static final TransactionFunction<Deposit, Outcome<Deposit, Long>> DEPOSIT =
      TransactionFunction.named("deposit", Deposit.class)
          .preProcess(
              (deposit, keys) -> {
                String bank = deposit.account().bank();
                Books.declarePosts(keys, bank).write(BANKS, bank);
              })
          .idempotent(
              deposit -> deposit.account().text() + "\n" + deposit.id(),
              deposit -> String.valueOf(deposit.cents()),
              Books.RETRY_TIME)
          .procedure(Long.class, Payments::deposit);

  static final TransactionFunction<Pay, Outcome<Pay, Long>> PAY =
      TransactionFunction.named("pay", Pay.class)
          .preProcess(
              (pay, keys) -> {
                Books.declarePosts(keys, pay.payer().bank());
                Books.declarePosts(keys, pay.bank());
                keys.write(SPENT, AccountDay.of(pay.payer(), keys.timestamp()));
              })
          .idempotent(
              pay -> pay.payer().text() + "\n" + pay.id(),
              pay -> pay.bank() + "\n" + pay.email() + "\n" + pay.cents(),
              Books.RETRY_TIME)
          .procedure(Long.class, Payments::pay);

  private Payments() {}

  private static long deposit(Deposit deposit, Transaction tx) {
    Books.require(deposit.cents() > 0, "the amount is not positive");
    Books.addToBank(tx, deposit.account().bank(), /* deposits= */ deposit.cents(), /* fees= */ 0);
    return Books.post(tx, deposit.account(), Kind.DEPOSIT, deposit.cents());
  }

  /** Needs no check of the balance: the table's invariant rejects an overdraft. */
  private static long pay(Pay pay, Transaction tx) {
    AccountId payee =
        tx.lookup(ACCOUNTS, BY_EMAIL, pay.bank(), Tables.normalized(pay.email()))
            .orElseThrow(() -> new AbortException("no account has the email"));
    Books.require(!payee.equals(pay.payer()), "an account cannot pay itself");
    Books.spend(tx, pay.payer(), pay.cents());
    Books.post(tx, payee, Kind.PAYMENT, pay.cents());
    return Books.post(tx, pay.payer(), Kind.PAYMENT, -pay.cents());
  }
}
