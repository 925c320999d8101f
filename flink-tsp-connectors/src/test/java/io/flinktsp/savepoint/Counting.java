package io.flinktsp.savepoint;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Stage;
import java.io.Serializable;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * One release's version of a job that adds each event's amount to many rows, and answers with the
 * rows that it found.
 */
public record Counting<E, K, V>(
    Table<K, V> table,
    TypeInformation<E> eventType,
    MapFunction<Long, E> events,
    MapFunction<E, Long> amounts,
    MapFunction<Integer, K> keys,
    Adder<V> adder)
    implements Serializable {
  static final String NAME = "counting";
  static final int ROWS = 60;

  /** Makes the next value, from null if the row is missing. */
  public interface Adder<V> extends Serializable {
    V add(V before, long amount) throws Exception;
  }

  public static <K, V> Counting<Long, K, V> of(
      Table<K, V> table, MapFunction<Integer, K> keys, Adder<V> adder) {
    return new Counting<>(table, Types.LONG, amount -> amount, amount -> amount, keys, adder);
  }

  public static <V> Counting<Long, String, V> of(Table<String, V> table, Adder<V> adder) {
    return of(table, row -> "row " + row, adder);
  }

  /**
   * Writes each outcome to the sink {@code outcomes}, with the different values that it has left.
   */
  void addTo(StreamExecutionEnvironment env, Stage stage) {
    var add =
        TransactionFunction.named("add", eventType)
            .preProcess(
                (event, declared) -> {
                  for (int row = 0; row < ROWS; row++) {
                    declared.write(table, keys.map(row));
                  }
                })
            .procedure(
                Types.STRING,
                (event, tx) -> {
                  Set<String> left = new TreeSet<>();
                  for (int row = 0; row < ROWS; row++) {
                    V value =
                        adder.add(tx.find(table, keys.map(row)).orElse(null), amounts.map(event));
                    tx.put(table, keys.map(row), value);
                    left.add(value.toString());
                  }
                  return String.join(" and ", left);
                })
            .postProcess(Types.STRING, o -> o.isCommitted() ? o.result() : o.toString());
    stage.sink(
        "outcomes",
        TransactionalOperator.builder(NAME)
            .tables(table)
            .input(stage.source(env, 0, Types.LONG).map(events, eventType), add)
            .build()
            .outcomes(add));
  }
}
