package io.flinktsp.savepoint;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.window.Windows;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job for which format version 1 stored two rows and two window groups under equal keys. Flink
 * serializes {@code BigInteger.ONE} and {@code new BigInteger("1")} to different bytes. Kept
 * savepoints hold the names and types in here, so those can neither move nor change.
 */
public final class EqualKeys {
  /** Its key is the constant if the number is "ONE", and a new object otherwise. */
  public record Deposit(String number, long amount) {
    BigInteger key() {
      return number.equals("ONE") ? BigInteger.ONE : new BigInteger(number);
    }
  }

  static final String NAME = "serials";
  static final Table<BigInteger, Long> TOTALS =
      Table.of("totals", Types.BIG_INT, Types.LONG).withDefault(0L);

  /** All three have run, and are in the open window from 0 to 1000 of the operator "sum". */
  private static final List<Cue> BEFORE =
      List.of(
          deposit("ONE", 10, 1),
          deposit("1", 200, 2),
          deposit("77", 3000, 3),
          new Cue.Watermark(100));

  private EqualKeys() {}

  static String folderName(Backend backend) {
    return "equal-keys-" + backend.name().toLowerCase(Locale.ROOT);
  }

  /** Writes a savepoint with two shards and two window subtasks. */
  static void generate(Cluster cluster, Backend backend) throws Exception {
    var env = cluster.environment(Generated.setup(backend, 2).parallelism(2));
    try (Stage stage = new Stage();
        Job job = cluster.submit(addTo(env, stage))) {
      stage.play(BEFORE);
      job.await("all deposits", () -> stage.isRead(1) && stage.values("outcomes").size() == 3);
      Generated.keep(job.stopWithSavepoint(), folderName(backend));
    }
  }

  static Cue deposit(String number, long amount, long timestamp) {
    return new Cue.Send(0, new Deposit(number, amount), timestamp);
  }

  /** Writes each key and total to the sink {@code outcomes}, and each sum to {@code windows}. */
  static StreamExecutionEnvironment addTo(StreamExecutionEnvironment env, Stage stage) {
    var deposit =
        TransactionFunction.named("deposit", Deposit.class)
            .preProcess((d, keys) -> keys.write(TOTALS, d.key()))
            .procedure(
                Types.LONG,
                (d, tx) -> {
                  tx.put(TOTALS, d.key(), tx.get(TOTALS, d.key()) + d.amount());
                  return tx.get(TOTALS, d.key());
                });
    DataStream<Deposit> deposits = stage.source(env, 0, deposit.eventType());
    TransactionalOperator operator =
        TransactionalOperator.builder(NAME).tables(TOTALS).input(deposits, deposit).build();
    stage.sink(
        "outcomes",
        operator.outcomes(deposit).map(o -> o.event().key() + " " + o.result(), Types.STRING));
    stage.sink(
        "windows",
        Windows.tumbling(Duration.ofSeconds(1))
            .byKey(deposits, Deposit::key, Types.BIG_INT)
            .sum("sum", Deposit::amount)
            .results()
            .map(sum -> sum.key() + " " + sum.value(), Types.STRING));
    return env;
  }
}
