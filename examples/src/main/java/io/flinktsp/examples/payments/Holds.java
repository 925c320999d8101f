package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.HOLDS;
import static io.flinktsp.examples.payments.Tables.SPENT;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.payments.Request.Capture;
import io.flinktsp.examples.payments.Request.PlaceHold;
import io.flinktsp.examples.payments.Request.VoidHold;
import io.flinktsp.examples.payments.Schema.AccountDay;
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.Hold;
import io.flinktsp.examples.payments.Schema.HoldId;
import io.flinktsp.examples.payments.Schema.Kind;

/**
 * Money that is reserved now and paid later. A capture, a void and the expiry each remove the
 * hold's row, so only the first of them in the order finds it.
 */
final class Holds {
  /** A hold that was neither captured nor voided in time. */
  public record Expiry(HoldId id, Hold hold) {}

  static final TransactionFunction<PlaceHold, Outcome<PlaceHold, Void>> PLACE =
      TransactionFunction.named("hold", PlaceHold.class)
          .preProcess((request, keys) -> declareHold(keys, request.id()))
          .idempotent(
              request -> request.id().bank() + "\n" + request.id().reference(),
              request -> request.payer() + "\n" + request.merchant() + "\n" + request.cents(),
              Books.RETRY_TIME)
          .procedure(Holds::place);

  static final TransactionFunction<Capture, Outcome<Capture, Long>> CAPTURE =
      TransactionFunction.named("capture", Capture.class)
          .preProcess(
              (request, keys) ->
                  Books.declarePosts(keys, request.id().bank()).write(HOLDS, request.id()))
          .procedure(Long.class, Holds::capture);

  static final TransactionFunction<VoidHold, Outcome<VoidHold, Long>> VOID =
      TransactionFunction.named("void", VoidHold.class)
          .preProcess((request, keys) -> declareHold(keys, request.id()))
          .procedure(Long.class, (request, tx) -> giveBack(tx, remove(tx, request.id())));

  /** The library deletes the hold's row when this commits. */
  static final TransactionFunction<Expiry, Outcome<Expiry, Long>> EXPIRE =
      TransactionFunction.named("expire", Expiry.class)
          .preProcess((expiry, keys) -> declareHold(keys, expiry.id()))
          .procedure(Long.class, (expiry, tx) -> giveBack(tx, expiry.hold()));

  private Holds() {}

  private static void declareHold(Keys keys, HoldId id) {
    keys.write(HOLDS, id).writePartition(ACCOUNTS, id.bank()).writePartition(SPENT, id.bank());
  }

  private static void place(PlaceHold request, Transaction tx) {
    AccountId payer = new AccountId(request.id().bank(), request.payer());
    AccountId merchant = new AccountId(request.id().bank(), request.merchant());
    Books.require(tx.find(ACCOUNTS, merchant).isPresent(), "no such merchant");
    Books.spend(tx, payer, request.cents());
    addToHeld(tx, payer, request.cents());
    tx.put(HOLDS, request.id(), new Hold(payer, merchant, request.cents(), tx.timestamp()));
  }

  private static long capture(Capture request, Transaction tx) {
    Hold hold = remove(tx, request.id());
    addToHeld(tx, hold.payer(), -hold.cents());
    Books.post(tx, hold.payer(), Kind.CAPTURE, -hold.cents());
    Books.post(tx, hold.merchant(), Kind.CAPTURE, hold.cents());
    return hold.cents();
  }

  /** Frees the money, and the limit of the day on which the hold was placed. */
  private static long giveBack(Transaction tx, Hold hold) {
    addToHeld(tx, hold.payer(), -hold.cents());
    AccountDay day = AccountDay.of(hold.payer(), hold.placedAt());
    tx.put(SPENT, day, tx.get(SPENT, day) - hold.cents());
    return hold.cents();
  }

  private static Hold remove(Transaction tx, HoldId id) {
    Hold hold = tx.find(HOLDS, id).orElseThrow(() -> new AbortException("no such hold is open"));
    tx.delete(HOLDS, id);
    return hold;
  }

  private static void addToHeld(Transaction tx, AccountId id, long cents) {
    tx.put(ACCOUNTS, id, Books.account(tx, id).plusHeld(cents));
  }
}
