package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.BANKS;
import static io.flinktsp.examples.payments.Tables.ENTRIES;
import static io.flinktsp.examples.payments.Tables.SPENT;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Keys;
import io.flinktsp.api.Transaction;
import io.flinktsp.examples.payments.Schema.Account;
import io.flinktsp.examples.payments.Schema.AccountDay;
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.Bank;
import io.flinktsp.examples.payments.Schema.EntryId;
import io.flinktsp.examples.payments.Schema.Kind;
import io.flinktsp.examples.payments.Schema.LedgerEntry;
import java.time.Duration;

/** The steps that the functions share. Each rejects the transaction by throwing. */
final class Books {
  /** For how long a request with an id is known again. It is longer than a hold stays open. */
  static final Duration RETRY_TIME = Duration.ofDays(10);

  private Books() {}

  static void require(boolean condition, String reason) {
    if (!condition) {
      throw new AbortException(reason);
    }
  }

  static Account account(Transaction tx, AccountId id) {
    return tx.find(ACCOUNTS, id).orElseThrow(() -> new AbortException("no such account"));
  }

  /** Declares what {@link #post} needs for any account of the bank. */
  static Keys declarePosts(Keys keys, String bank) {
    return keys.writePartition(ACCOUNTS, bank).writePartition(ENTRIES, bank);
  }

  /** Adds to a balance, with an entry in the statement, and returns the new balance. */
  static long post(Transaction tx, AccountId id, Kind kind, long cents) {
    Account account = account(tx, id).plus(cents);
    tx.put(ACCOUNTS, id, account);
    long last =
        tx.range(ENTRIES, id.bank(), id.number())
            .descending()
            .keys()
            .findFirst()
            .map(EntryId::number)
            .orElse(0L);
    tx.put(
        ENTRIES,
        new EntryId(id.bank(), id.number(), last + 1),
        new LedgerEntry(last + 1, tx.timestamp(), kind, cents, account.balance()));
    return account.balance();
  }

  /** Counts an amount against today's limit. */
  static void spend(Transaction tx, AccountId id, long cents) {
    require(cents > 0, "the amount is not positive");
    AccountDay today = AccountDay.of(id, tx.timestamp());
    long spent = tx.get(SPENT, today);
    require(cents <= account(tx, id).dailyLimit() - spent, "over the daily limit");
    tx.put(SPENT, today, spent + cents);
  }

  /** Books the other side of a post that has no second account. */
  static void addToBank(Transaction tx, String name, long deposits, long fees) {
    Bank bank = tx.get(BANKS, name);
    tx.put(
        BANKS,
        name,
        new Bank(Math.addExact(bank.netDeposits(), deposits), Math.addExact(bank.fees(), fees)));
  }
}
