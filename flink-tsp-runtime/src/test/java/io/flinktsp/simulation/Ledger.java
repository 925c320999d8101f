package io.flinktsp.simulation;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;

/** Streaming Ledger's traffic: half deposits on two rows, half transfers on four. */
public final class Ledger {
  static final int EVENTS_PER_WATERMARK = 10_240;

  private static final Table<Long, Long> ACCOUNTS =
      Table.of("accounts", Types.LONG, Types.LONG).withDefault(0L);
  private static final Table<Long, Long> ASSETS =
      Table.of("assets", Types.LONG, Types.LONG).withDefault(0L);

  private final SplittableRandom random = new SplittableRandom(1);
  private final double[] cumulativeWeights;

  /** Draws from so many keys per table by Zipf's law, which with no skew is uniformly. */
  Ledger(int keys, double skew) {
    cumulativeWeights = new double[keys];
    Arrays.setAll(cumulativeWeights, key -> Math.pow(key + 1, -skew));
    for (int key = 1; key < keys; key++) {
      cumulativeWeights[key] += cumulativeWeights[key - 1];
    }
  }

  static Wiring wiring() {
    TransactionFunction<?, ?> function =
        TransactionFunction.named("ledger", Entry.class)
            .preProcess(Ledger::declare)
            .procedure(Ledger::book);
    return new Wiring(
        List.of(ACCOUNTS, ASSETS), List.of(function), Observation.NONE, 128, new Configuration());
  }

  Entry next() {
    long units = random.nextInt(1, 101);
    return random.nextBoolean()
        ? new Entry(true, key(), key(), key(), key(), random.nextInt(4, 401), units)
        : new Entry(false, 0, key(), 0, key(), random.nextInt(1, 101), units);
  }

  long key() {
    double draw = random.nextDouble(cumulativeWeights[cumulativeWeights.length - 1]);
    int found = Arrays.binarySearch(cumulativeWeights, draw);
    return found < 0 ? ~found : found;
  }

  private static void declare(Entry entry, Keys keys) {
    if (entry.transfer) {
      keys.write(ACCOUNTS, entry.fromAccount).write(ASSETS, entry.fromAsset);
    }
    keys.write(ACCOUNTS, entry.toAccount).write(ASSETS, entry.toAsset);
  }

  private static void book(Entry entry, Transaction tx) {
    if (entry.transfer) {
      add(tx, ACCOUNTS, entry.fromAccount, -entry.money);
      add(tx, ASSETS, entry.fromAsset, -entry.units);
    }
    add(tx, ACCOUNTS, entry.toAccount, entry.money);
    add(tx, ASSETS, entry.toAsset, entry.units);
  }

  private static void add(Transaction tx, Table<Long, Long> table, long key, long amount) {
    long balance = tx.get(table, key) + amount;
    if (balance < 0) {
      tx.abort("short");
    }
    tx.put(table, key, balance);
  }

  /** A transfer or a deposit. Public, as Flink requires of records. */
  public record Entry(
      boolean transfer,
      long fromAccount,
      long toAccount,
      long fromAsset,
      long toAsset,
      long money,
      long units) {}
}
