package io.flinktsp.sql;

import io.flinktsp.api.Change;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.internal.sql.bridge.RowLayout;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Turns the outputs of a Java job's operator into tables of Flink SQL, with a column for each field
 * of its records, POJOs, tuples and rows.
 *
 * <pre>{@code
 * tables.createTemporaryView("balances", SqlBridge.changes(tables, bank.changes(accounts)));
 * }</pre>
 *
 * <p>A value with no fields is one column, named {@code event}, {@code result}, {@code key} or
 * {@code value}. A field whose name is taken gets that word before it, as in {@code result_id}.
 */
@PublicEvolving
public final class SqlBridge {
  private static final DataType TIME = DataTypes.TIMESTAMP_LTZ(3);

  private SqlBridge() {}

  /**
   * Returns a table of {@code status}, {@code reason}, the time attribute {@code run_at}, and the
   * fields of the event and of the result. A duplicate has the reason and the result of the first.
   */
  public static <IN, R> Table outcomes(
      StreamTableEnvironment tables, DataStream<Outcome<IN, R>> outcomes) {
    RowLayout<Outcome<IN, R>> layout =
        new RowLayout<Outcome<IN, R>>()
            .add("status", DataTypes.STRING(), outcome -> outcome.status().name())
            .add("reason", DataTypes.STRING(), outcome -> outcome.first().reason())
            .add("run_at", TIME, outcome -> Instant.ofEpochMilli(outcome.timestamp()))
            .add("event", parameterOf(outcomes, "IN"), Outcome::event)
            .add("result", parameterOf(outcomes, "R"), outcome -> outcome.first().result());
    return withTime(
        tables,
        rowsOf(
            outcomes, layout, (outcome, out) -> out.collect(layout.rowOf(RowKind.INSERT, outcome))),
        "run_at");
  }

  /**
   * Returns a changelog of the fields of the key, which are its primary key, and of the value. No
   * field of a key may be null.
   */
  public static <K, V> Table changes(
      StreamTableEnvironment tables, DataStream<Change<K, V>> changes) {
    RowLayout<Map.Entry<K, V>> layout =
        new RowLayout<Map.Entry<K, V>>().add("key", parameterOf(changes, "K"), Map.Entry::getKey);
    List<String> key = layout.names();
    layout.add("value", parameterOf(changes, "V"), Map.Entry::getValue);
    Schema.Builder schema = Schema.newBuilder().primaryKey(key);
    for (DataTypes.Field field : DataType.getFields(layout.dataType())) {
      schema.column(
          field.getName(),
          key.contains(field.getName()) ? field.getDataType().notNull() : field.getDataType());
    }
    return tables.fromChangelogStream(
        rowsOf(
            changes,
            layout,
            (change, out) -> {
              V before = change.before();
              V after = change.after();
              if (before != null) {
                out.collect(
                    layout.rowOf(
                        after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE,
                        Map.entry(change.key(), before)));
              }
              if (after != null) {
                out.collect(
                    layout.rowOf(
                        before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER,
                        Map.entry(change.key(), after)));
              }
            }),
        schema.build(),
        ChangelogMode.all());
  }

  /**
   * Returns a table of {@code kind}, {@code request}, {@code row_count}, {@code reason}, the time
   * attribute {@code as_of}, and the fields of the value.
   */
  public static <R> Table readings(StreamTableEnvironment tables, DataStream<Reading<R>> readings) {
    RowLayout<Reading<R>> layout =
        new RowLayout<Reading<R>>()
            .add("kind", DataTypes.STRING(), reading -> reading.kind().name())
            .add("request", DataTypes.STRING(), Reading::request)
            .add("row_count", DataTypes.BIGINT(), Reading::rows)
            .add("reason", DataTypes.STRING(), Reading::reason)
            .add("as_of", TIME, reading -> Instant.ofEpochMilli(reading.timestamp()))
            .add("value", parameterOf(readings, "R"), Reading::value);
    return withTime(
        tables,
        rowsOf(
            readings, layout, (reading, out) -> out.collect(layout.rowOf(RowKind.INSERT, reading))),
        "as_of");
  }

  private static TypeInformation<?> parameterOf(DataStream<?> stream, String name) {
    TypeInformation<?> type = stream.getType().getGenericParameters().get(name);
    if (type == null) {
      throw new IllegalArgumentException(
          "The stream has the type %s, which does not say what its records hold. Pass the stream of one function, table or read."
              .formatted(stream.getType()));
    }
    return type;
  }

  private static <T> DataStream<Row> rowsOf(
      DataStream<T> stream, RowLayout<?> layout, FlatMapFunction<T, Row> converter) {
    return stream
        .flatMap(converter, ExternalTypeInfo.<Row>of(layout.dataType()))
        .setParallelism(stream.getParallelism());
  }

  private static Table withTime(
      StreamTableEnvironment tables, DataStream<Row> rows, String column) {
    return tables.fromDataStream(
        rows, Schema.newBuilder().watermark(column, "SOURCE_WATERMARK()").build());
  }
}
