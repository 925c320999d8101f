package io.flinktsp.internal.sql.row;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Goes between the rows that Flink's SQL operators pass and the library's. For one thread. */
public final class RowDataConverter implements Serializable {
  private static final long serialVersionUID = 1L;

  private final RowData.FieldGetter[] getters;
  private final List<DataStructureConverter<Object, Object>> converters;
  private transient boolean opened;

  public RowDataConverter(List<SqlColumn> columns) {
    getters = new RowData.FieldGetter[columns.size()];
    Arrays.setAll(getters, at -> RowData.createFieldGetter(columns.get(at).type().copy(true), at));
    converters =
        columns.stream()
            .map(
                column -> DataStructureConverters.getConverter(SqlColumn.dataTypeOf(column.type())))
            .toList();
  }

  /** Returns the values of the first columns of a row, which Flink may then use again. */
  public @Nullable Object[] read(RowData row) {
    open();
    @Nullable Object[] values = new Object[getters.length];
    for (int at = 0; at < values.length; at++) {
      values[at] = converters.get(at).toExternalOrNull(getters[at].getFieldOrNull(row));
    }
    return values;
  }

  /** Returns one value as Flink's rows hold it. */
  public @Nullable Object field(SqlRow values, int column) {
    open();
    return converters.get(column).toInternalOrNull(values.get(column));
  }

  /** Returns a row with these values, and so many more columns after them. */
  public GenericRowData toRowData(RowKind kind, SqlRow values, int moreColumns) {
    GenericRowData row = new GenericRowData(kind, getters.length + moreColumns);
    for (int at = 0; at < getters.length; at++) {
      row.setField(at, field(values, at));
    }
    return row;
  }

  private void open() {
    if (!opened) {
      converters.forEach(each -> each.open(Thread.currentThread().getContextClassLoader()));
      opened = true;
    }
  }
}
