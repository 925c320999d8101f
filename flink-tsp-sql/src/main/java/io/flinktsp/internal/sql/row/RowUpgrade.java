package io.flinktsp.internal.sql.row;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows of today's columns from stored ones, by name. A column that is gone is dropped, a new
 * one gets its default, and a type may have widened.
 */
final class RowUpgrade implements Serializable {
  private static final long serialVersionUID = 1L;

  private final List<SqlColumn> wanted;

  /** For each of those, its place among the stored columns, or -1. */
  private final int[] sources;

  RowUpgrade(List<SqlColumn> stored, List<SqlColumn> wanted) {
    this.wanted = wanted;
    List<String> names = stored.stream().map(SqlColumn::name).toList();
    sources = wanted.stream().map(SqlColumn::name).mapToInt(names::indexOf).toArray();
  }

  /** Tells whether every stored row has an upgrade that loses nothing of the columns that stay. */
  static boolean exists(List<SqlColumn> stored, List<SqlColumn> wanted) {
    int[] sources = new RowUpgrade(stored, wanted).sources;
    return IntStream.range(0, sources.length)
        .allMatch(
            at ->
                sources[at] < 0
                    ? wanted.get(at).isOptional()
                    : widens(stored.get(sources[at]).type(), wanted.get(at).type()));
  }

  @Nullable Object[] apply(@Nullable Object[] stored) {
    @Nullable Object[] values = new Object[sources.length];
    for (int at = 0; at < values.length; at++) {
      SqlColumn column = wanted.get(at);
      Object value = sources[at] < 0 ? column.defaultValue() : stored[sources[at]];
      values[at] = value instanceof Number number ? Numbers.widen(number, column.type()) : value;
    }
    return values;
  }

  private static boolean widens(LogicalType from, LogicalType to) {
    if (from.isNullable() && !to.isNullable()) {
      return false;
    }
    if (Numbers.isExact(from) && Numbers.isExact(to)) {
      return Numbers.holdsAll(to, from);
    }
    if (from.is(LogicalTypeFamily.CHARACTER_STRING) && to.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return LogicalTypeChecks.getLength(from) <= LogicalTypeChecks.getLength(to);
    }
    return from.copy(true).asSerializableString().equals(to.copy(true).asSerializableString());
  }
}
