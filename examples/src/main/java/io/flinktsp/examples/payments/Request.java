package io.flinktsp.examples.payments;

import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.HoldId;

/** What a client can ask of the service. Each request is one transaction, with one outcome. */
public sealed interface Request {
  /** Returns when the request was made, which is its event time. */
  long time();

  /** Opens an account. No other account of the bank may have the email, in any case of letters. */
  record SignUp(long time, AccountId account, String email, long dailyLimit) implements Request {}

  /** Gives an account another email, and frees the one that it had. */
  record ChangeEmail(long time, AccountId account, String email) implements Request {}

  /** Pays out the balance, which is the result, and removes the account. */
  record Close(long time, AccountId account) implements Request {}

  /** Brings money in. The result is the new balance, and a retry has the same id. */
  record Deposit(long time, String id, AccountId account, long cents) implements Request {}

  /** Pays whoever has the email at a bank. The result is the payer's new balance. */
  record Pay(long time, String id, AccountId payer, String bank, String email, long cents)
      implements Request {}

  /** Reserves money for a merchant. Both account numbers are of the bank in the hold's id. */
  record PlaceHold(long time, HoldId id, long payer, long merchant, long cents)
      implements Request {}

  /** Pays the merchant what a hold has reserved. */
  record Capture(long time, HoldId id) implements Request {}

  /** Ends a hold with no payment. */
  record VoidHold(long time, HoldId id) implements Request {}

  /** Asks for the entries whose numbers are below {@code before}, the newest first. */
  record Statement(long time, AccountId account, long before, int pageSize) implements Request {}

  /** Asks for the balance at the end of a past day. Yesterday is 1 day ago. */
  record PastBalance(long time, AccountId account, int daysAgo) implements Request {}
}
