package io.flinktsp.internal.sql.catalog;

import io.flinktsp.api.Change;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.internal.sql.plan.Access;
import io.flinktsp.internal.sql.plan.CatalogCompiler;
import io.flinktsp.internal.sql.plan.SqlTransaction;
import io.flinktsp.internal.sql.row.RowDataConverter;
import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.run.StateTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The columns of the tables that a catalog offers to read, and their rows. */
final class Outputs {
  private static final String AS_OF = "as_of";

  private Outputs() {}

  static Schema schemaOf(TableName name, CatalogCompiler compiled) {
    LogicalType text = VarCharType.STRING_TYPE;
    LogicalType time = new LocalZonedTimestampType(3);
    List<SqlColumn> columns = new ArrayList<>();
    switch (name.side()) {
      case OUTCOMES -> {
        SqlTransaction transaction = compiled.transaction(name.base());
        columns.addAll(transaction.events().columns());
        columns.addAll(
            List.of(SqlColumn.of("status", text.copy(false)), SqlColumn.of("reason", text)));
        columns.addAll(transaction.results().columns());
      }
      case PLAN -> {
        columns.add(SqlColumn.of("line", new IntType()));
        Stream.of("target", "access", "declares", "why")
            .forEach(column -> columns.add(SqlColumn.of(column, text)));
      }
      default -> {
        StateTable table = compiled.table(name.base());
        columns.addAll(table.columns());
        if (name.side() == TableName.Side.SNAPSHOTS) {
          columns.add(SqlColumn.of(AS_OF, time));
        } else if (table.table().expiry().isPresent()) {
          columns.add(SqlColumn.of("expires_at", time));
        }
      }
    }
    Schema.Builder schema = Schema.newBuilder();
    Set<String> taken = new HashSet<>();
    for (SqlColumn column : columns) {
      if (!taken.add(column.name())) {
        throw new ValidationException(
            "`%s` would have two columns named '%s'. Rename the one in '%s'."
                .formatted(name, column.name(), name.base()));
      }
      schema.column(column.name(), DataTypes.of(column.type()));
    }
    return (name.side() == TableName.Side.SNAPSHOTS
            ? schema.watermark(AS_OF, "SOURCE_WATERMARK()")
            : schema)
        .build();
  }

  /** A duplicate has the reason and the results of the first event with its id. */
  static DataStream<RowData> outcomes(
      DataStream<Outcome<SqlRow, SqlRow>> outcomes,
      SqlTransaction transaction,
      int[] columns,
      RowType type) {
    RowDataConverter events = new RowDataConverter(transaction.events().columns());
    RowDataConverter results = new RowDataConverter(transaction.results().columns());
    int status = transaction.events().columns().size();
    return rowsOf(
        outcomes,
        type,
        (outcome, out) -> {
          GenericRowData row = new GenericRowData(columns.length);
          SqlRow result = outcome.first().result();
          for (int at = 0; at < columns.length; at++) {
            int column = columns[at];
            if (column < status) {
              row.setField(at, events.field(outcome.event(), column));
            } else if (column <= status + 1) {
              row.setField(
                  at,
                  StringData.fromString(
                      column == status ? outcome.status().name() : outcome.first().reason()));
            } else if (result != null) {
              row.setField(at, results.field(result, column - status - 2));
            }
          }
          out.collect(row);
        });
  }

  static DataStream<RowData> changes(
      DataStream<Change<Object, SqlRow>> changes, StateTable table, RowType type) {
    RowDataConverter rows = new RowDataConverter(table.columns());
    return rowsOf(
        changes,
        type,
        (change, out) -> {
          SqlRow before = change.before();
          SqlRow after = change.after();
          if (before != null) {
            out.collect(
                rows.toRowData(after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, before, 0));
          }
          if (after != null) {
            out.collect(
                rows.toRowData(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, after, 0));
          }
        });
  }

  static DataStream<RowData> snapshots(
      DataStream<Reading<SqlRow>> readings, StateTable table, RowType type) {
    RowDataConverter rows = new RowDataConverter(table.columns());
    return rowsOf(
        readings,
        type,
        (reading, out) -> {
          SqlRow value = reading.value();
          if (reading.kind() == Reading.Kind.FAILED) {
            throw new IllegalStateException("A snapshot has failed: " + reading.reason());
          } else if (value != null) {
            out.collect(withTime(rows.toRowData(RowKind.INSERT, value, 1), reading.timestamp()));
          }
        });
  }

  static DataStream<RowData> plan(
      SqlTransaction transaction, RowType type, StreamExecutionEnvironment env) {
    List<RowData> rows = new ArrayList<>();
    Optional<Access> deciding = transaction.decidingAccess();
    rows.add(
        planRow(
            null,
            null,
            null,
            deciding.map(Access::declares).orElse(Access.Declares.ROWS),
            deciding
                .map(access -> "line " + access.position().line() + ": " + access.why())
                .orElse("it uses no table")));
    for (Access access : transaction.accesses()) {
      rows.add(
          planRow(
              access.position().line(),
              access.table(),
              access.path(),
              access.declares(),
              access.why()));
    }
    return env.fromData(rows, InternalTypeInfo.of(type));
  }

  /** Sets the last column of a row. */
  static RowData withTime(GenericRowData row, long timestamp) {
    row.setField(row.getArity() - 1, TimestampData.fromEpochMillis(timestamp));
    return row;
  }

  /** Keeps the stream's parallelism, and so its order. */
  static <T> DataStream<RowData> rowsOf(
      DataStream<T> stream, RowType type, FlatMapFunction<T, RowData> converter) {
    return stream
        .flatMap(converter, InternalTypeInfo.of(type))
        .setParallelism(stream.getParallelism());
  }

  private static RowData planRow(
      @Nullable Integer line,
      @Nullable String table,
      @Nullable String access,
      Access.Declares declares,
      String why) {
    return GenericRowData.of(
        line,
        StringData.fromString(table),
        StringData.fromString(access),
        StringData.fromString(declares.toString()),
        StringData.fromString(why));
  }
}
