package io.flinktsp.internal.sql.catalog;

import io.flinktsp.api.Table;
import io.flinktsp.internal.sql.plan.CatalogCompiler;
import io.flinktsp.internal.sql.row.RowDataConverter;
import io.flinktsp.internal.sql.row.SqlRow;
import io.flinktsp.internal.sql.run.StateTable;
import io.flinktsp.savepoint.Savepoint;
import io.flinktsp.savepoint.SavepointBuilder;
import io.flinktsp.savepoint.StoredRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Writes the savepoints of one statement, each once the rows of all its tables have come, and reads
 * any.
 */
final class Loads {
  private final TspCatalog catalog;
  private final Map<Target, Set<String>> expected = new HashMap<>();
  private final Map<Target, SortedMap<String, Transformation<StoredRow<Object, SqlRow>>>> loaded =
      new HashMap<>();

  /**
   * A savepoint to write.
   *
   * @param from one whose other state it keeps, if any
   */
  record Target(String path, @Nullable String from) {}

  Loads(TspCatalog catalog) {
    this.catalog = catalog;
  }

  static DataStream<RowData> read(
      String operator,
      StateTable table,
      String path,
      RowType type,
      StreamExecutionEnvironment env) {
    RowDataConverter rows = new RowDataConverter(table.columns());
    try {
      return Outputs.rowsOf(
          Savepoint.open(env, path, operator).read(table.table()),
          type,
          (stored, out) -> {
            Long deadline = stored.deadline();
            GenericRowData row =
                rows.toRowData(RowKind.INSERT, stored.value(), deadline == null ? 0 : 1);
            out.collect(deadline == null ? row : Outputs.withTime(row, deadline));
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void expect(String table, Target target) {
    if (expected.keySet().stream()
        .anyMatch(other -> other.path.equals(target.path) && !other.equals(target))) {
      throw new ValidationException(
          "All INSERTs into the savepoint " + target.path + " need the same 'from'.");
    }
    expected.computeIfAbsent(target, unused -> new HashSet<>()).add(table);
  }

  /** Takes the rows of a table, and returns the last step that has to be in the job. */
  Transformation<?> load(String name, Target target, DataStream<RowData> rows, Session session) {
    Set<String> all = expected.getOrDefault(target, Set.of());
    if (!all.contains(name)) {
      throw new ValidationException(
          "A savepoint is written only in streaming mode, and from no compiled plan.");
    }
    CatalogCompiler compiled = catalog.compiledFor(session);
    var tables = loaded.computeIfAbsent(target, unused -> new TreeMap<>());
    var own = stored(compiled.table(name), rows);
    if (tables.put(name, own) != null) {
      throw new ValidationException(
          "Table '" + name + "' is loaded twice. Join its queries by UNION ALL.");
    }
    if (tables.size() < all.size()) {
      return own;
    }
    StreamExecutionEnvironment env = session.environmentLike(rows.getExecutionEnvironment());
    try {
      Savepoint earlier =
          target.from == null ? null : Savepoint.open(env, target.from, catalog.getName());
      SavepointBuilder builder =
          earlier == null ? SavepointBuilder.create(env, catalog.getName()) : earlier.rewrite();
      for (var each : tables.entrySet()) {
        Table<Object, SqlRow> table = compiled.table(each.getKey()).table();
        var stream = new DataStream<>(env, each.getValue());
        builder =
            earlier != null && earlier.tables().contains(table.name())
                ? builder.replace(table, stream)
                : builder.add(table, stream);
      }
      builder.write(target.path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The step that was added last publishes the savepoint, and all others lead to it.
    return env.getTransformations().get(env.getTransformations().size() - 1);
  }

  private static Transformation<StoredRow<Object, SqlRow>> stored(
      StateTable table, DataStream<RowData> rows) {
    RowDataConverter converter = new RowDataConverter(table.columns());
    boolean expires = table.table().expiry().isPresent();
    int last = table.columns().size();
    return rows.map(
            data -> {
              SqlRow row = new SqlRow(converter.read(data));
              Long deadline =
                  expires && !data.isNullAt(last)
                      ? data.getTimestamp(last, 3).getMillisecond()
                      : null;
              return new StoredRow<>(table.keyOf(row), row, deadline);
            },
            StoredRow.type(table.table()))
        .setParallelism(rows.getParallelism())
        .getTransformation();
  }
}
