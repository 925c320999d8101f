package io.flinktsp.production;

import static io.flinktsp.Bank.ACCOUNTS;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;

/** The event of these tests. One with no payer is a deposit. Its result is the payee's balance. */
public record Payment(String id, String from, String to, long amount) {
  static Payment deposit(String id, String to, long amount) {
    return new Payment(id, "", to, amount);
  }

  static Payment transfer(String id, String from, String to, long amount) {
    return new Payment(id, from, to, amount);
  }

  static TransactionFunction<Payment, Outcome<Payment, Long>> function(String name) {
    return declared(name).procedure(Types.LONG, Payment::pay);
  }

  static TransactionFunction<Payment, Outcome<Payment, Long>> idempotent(Duration retention) {
    return declared("pay")
        .idempotent(Payment::id, p -> p.from + "\n" + p.to + "\n" + p.amount, retention)
        .procedure(Types.LONG, Payment::pay);
  }

  static TransactionFunction.Declared<Payment> declared(String name) {
    return TransactionFunction.named(name, Payment.class).preProcess(Payment::declare);
  }

  void declare(Keys keys) {
    if (!from.isEmpty()) {
      keys.write(ACCOUNTS, from);
    }
    keys.write(ACCOUNTS, to);
  }

  long pay(Transaction tx) {
    if (!from.isEmpty()) {
      tx.put(ACCOUNTS, from, tx.get(ACCOUNTS, from) - amount);
    }
    tx.put(ACCOUNTS, to, Math.addExact(tx.get(ACCOUNTS, to), amount));
    return tx.get(ACCOUNTS, to);
  }
}
