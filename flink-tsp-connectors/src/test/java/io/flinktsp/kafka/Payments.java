package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Payments between accounts that start with 10, and have a row only while they hold another sum.
 */
public final class Payments {
  public record Payment(long time, int from, int to, long amount) {
    ProducerRecord<String, String> record(String topic, int partition) {
      return new ProducerRecord<>(
          topic, partition, null, time + " " + from + " " + to + " " + amount);
    }
  }

  private static final long START = 10;

  static final Table<Integer, Long> ACCOUNTS =
      Table.of("accounts", Integer.class, Long.class).withDefault(START);

  private Payments() {}

  static KafkaRecordDeserializationSchema<Payment> schema() {
    return KafkaRecordDeserializationSchema.valueOnly(new Parser());
  }

  static WatermarkStrategy<Payment> watermarks(long outOfOrderMillis) {
    return WatermarkStrategy.<Payment>forBoundedOutOfOrderness(Duration.ofMillis(outOfOrderMillis))
        .withTimestampAssigner((payment, recordTimestamp) -> payment.time());
  }

  static <T> SerializationSchema<T> text() {
    return value -> value.toString().getBytes(UTF_8);
  }

  static TransactionFunction<Payment, Outcome<Payment, Long>> function(Stage stage) {
    return TransactionFunction.named("pay", Payment.class)
        .preProcess((p, keys) -> keys.write(ACCOUNTS, p.from()).write(ACCOUNTS, p.to()))
        .procedure(
            Types.LONG,
            (p, tx) -> {
              stage.pass(Stage.Place.STATE_ACCESS);
              if (tx.get(ACCOUNTS, p.from()) < p.amount()) {
                return tx.abort("too little");
              }
              add(tx, p.from(), -p.amount());
              return add(tx, p.to(), p.amount());
            });
  }

  /** Returns the time, and the payee's new balance or why there is none. */
  static String line(Outcome<Payment, Long> outcome) {
    boolean committed = outcome.status() == Outcome.Status.COMMITTED;
    return outcome.event().time() + " " + (committed ? outcome.result() : outcome.status());
  }

  private static long add(Transaction tx, int account, long amount) {
    long balance = tx.get(ACCOUNTS, account) + amount;
    if (balance == START) {
      tx.delete(ACCOUNTS, account);
    } else {
      tx.put(ACCOUNTS, account, balance);
    }
    return balance;
  }

  /** The same rules as a plain loop. Payer and payee must differ. */
  static final class SerialRun {
    final List<String> lines = new ArrayList<>();

    /** Each account's values in turn, with null for a deleted row. */
    final Map<String, List<String>> histories = new HashMap<>();

    private final Map<Integer, Long> balances = new HashMap<>();

    SerialRun(List<Payment> payments) {
      for (Payment p : payments.stream().sorted(Comparator.comparing(Payment::time)).toList()) {
        if (balances.getOrDefault(p.from(), START) < p.amount()) {
          lines.add(p.time() + " REJECTED");
        } else {
          book(p.from(), -p.amount());
          book(p.to(), p.amount());
          lines.add(p.time() + " " + balances.get(p.to()));
        }
      }
    }

    private void book(int account, long amount) {
      long balance = balances.getOrDefault(account, START) + amount;
      balances.put(account, balance);
      histories
          .computeIfAbsent("" + account, key -> new ArrayList<>())
          .add(balance == START ? null : "" + balance);
    }
  }

  private static final class Parser extends AbstractDeserializationSchema<Payment> {
    private static final long serialVersionUID = 1L;

    @Override
    public Payment deserialize(byte[] bytes) {
      String[] words = new String(bytes, UTF_8).split(" ", -1);
      return new Payment(
          Long.parseLong(words[0]),
          Integer.parseInt(words[1]),
          Integer.parseInt(words[2]),
          Long.parseLong(words[3]));
    }
  }
}
