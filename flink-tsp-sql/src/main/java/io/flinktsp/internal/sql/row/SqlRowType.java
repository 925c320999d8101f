package io.flinktsp.internal.sql.row;

import io.flinktsp.internal.value.Columnar;
import io.flinktsp.internal.value.OpaqueType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Flink's type for {@link SqlRow}s. Two are equal if their columns' names and types are. */
public final class SqlRowType extends OpaqueType<SqlRow> implements Columnar {
  private static final long serialVersionUID = 1L;

  private final List<SqlColumn> columns;
  private final List<String> names;

  public SqlRowType(List<SqlColumn> columns) {
    this.columns = List.copyOf(columns);
    names = columns.stream().map(SqlColumn::name).toList();
  }

  public List<SqlColumn> columns() {
    return columns;
  }

  /** Returns the type of some of the columns. */
  public SqlRowType pick(int[] picked) {
    return new SqlRowType(Arrays.stream(picked).mapToObj(columns::get).toList());
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public TypeInformation<?> typeAt(int column) {
    return columns.get(column).valueType();
  }

  @Override
  public @Nullable Object get(Object row, int column) {
    return ((SqlRow) row).get(column);
  }

  @Override
  public SqlRow make(@Nullable Object[] values) {
    return new SqlRow(values);
  }

  @Override
  public TypeSerializer<SqlRow> createSerializer(SerializerConfig config) {
    return new SqlRowSerializer(columns, columns);
  }

  @Override
  public Class<SqlRow> getTypeClass() {
    return SqlRow.class;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SqlRowType that && toString().equals(that.toString());
  }

  @Override
  public int hashCode() {
    return names.hashCode();
  }

  @Override
  public String toString() {
    return columns.stream().map(SqlColumn::toString).collect(Collectors.joining(", ", "row(", ")"));
  }
}
