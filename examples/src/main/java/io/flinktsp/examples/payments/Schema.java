package io.flinktsp.examples.payments;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/** The keys and rows. They are public records, which Flink stores without Kryo. */
public final class Schema {
  private Schema() {}

  /** An account's key. */
  public record AccountId(String bank, long number) {
    /** Returns a text that no other account has, for names of timers and ids of requests. */
    String text() {
      return number + "@" + bank;
    }
  }

  /** An account. What is held is still part of the balance, but cannot be spent. */
  public record Account(String email, long dailyLimit, long balance, long held) {
    long available() {
      return balance - held;
    }

    Account withEmail(String other) {
      return new Account(other, dailyLimit, balance, held);
    }

    Account plus(long cents) {
      return new Account(email, dailyLimit, Math.addExact(balance, cents), held);
    }

    Account plusHeld(long cents) {
      return new Account(email, dailyLimit, balance, Math.addExact(held, cents));
    }
  }

  /** An entry's key. An account's entries are numbered from 1. */
  public record EntryId(String bank, long account, long number) {}

  /** A line of a statement, with the balance after it. */
  public record LedgerEntry(long number, long time, Kind kind, long cents, long balance) {}

  /** Why a balance has changed. */
  public enum Kind {
    DEPOSIT,
    PAYMENT,
    CAPTURE,
    FEE,
    PAYOUT
  }

  /** One account's day in UTC, over which its limit holds. */
  public record AccountDay(String bank, long account, LocalDate day) {
    static AccountDay of(AccountId id, long time) {
      return new AccountDay(
          id.bank(), id.number(), LocalDate.ofInstant(Instant.ofEpochMilli(time), ZoneOffset.UTC));
    }
  }

  /** A hold's key. It has the bank in it, so the id alone says which partitions to declare. */
  public record HoldId(String bank, String reference) {}

  /** An open hold. */
  public record Hold(AccountId payer, AccountId merchant, long cents, long placedAt) {}

  /** A bank's own books: its deposits less its payouts, and the fees that it has earned. */
  public record Bank(long netDeposits, long fees) {}
}
