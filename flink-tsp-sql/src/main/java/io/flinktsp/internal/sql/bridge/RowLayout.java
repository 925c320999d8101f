package io.flinktsp.internal.sql.bridge;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The columns that are made of each record of a stream.
 *
 * @param <T> the type of the records
 */
public final class RowLayout<T> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final List<String> names = new ArrayList<>();
  private final List<DataType> types = new ArrayList<>();
  private final List<Source<T>> sources = new ArrayList<>();

  /** Takes something out of a record. */
  public interface Getter<T> extends Serializable {
    @Nullable Object get(T record);
  }

  /** Gives one column, or with a width those of a row's fields. */
  private record Source<T>(Getter<T> getter, Flattening flattening, int width)
      implements Serializable {}

  /** Adds a column for each field of something, or one under the given name if it has no fields. */
  public RowLayout<T> add(String name, TypeInformation<?> type, Getter<T> getter) {
    if (type.equals(Types.VOID)) {
      return this;
    }
    Flattening flattening = Flattening.of(type);
    if (!(flattening.type().getLogicalType() instanceof RowType row)) {
      return add(name, flattening, getter);
    }
    DataType.getFields(flattening.type())
        .forEach(field -> addColumn(field.getName(), name, field.getDataType()));
    sources.add(new Source<>(getter, flattening, row.getFieldCount()));
    return this;
  }

  /** Adds one column, whose values are of the type's default class. */
  public RowLayout<T> add(String name, DataType type, Getter<T> getter) {
    return add(name, new Flattening(type, value -> value), getter);
  }

  public List<String> names() {
    return List.copyOf(names);
  }

  public DataType dataType() {
    return DataTypes.ROW(
        IntStream.range(0, names.size())
            .mapToObj(at -> DataTypes.FIELD(names.get(at), types.get(at)))
            .toList());
  }

  public Row rowOf(RowKind kind, T record) {
    Row row = new Row(kind, names.size());
    int next = 0;
    for (Source<T> source : sources) {
      Object value = source.flattening.convert(source.getter.get(record));
      if (source.width < 0) {
        row.setField(next++, value);
      }
      for (int field = 0; field < source.width; field++) {
        row.setField(next++, value == null ? null : ((Row) value).getField(field));
      }
    }
    return row;
  }

  private RowLayout<T> add(String name, Flattening flattening, Getter<T> getter) {
    addColumn(name, "tsp", flattening.type());
    sources.add(new Source<>(getter, flattening, -1));
    return this;
  }

  /** A name that is taken gets that of its origin before it. */
  private void addColumn(String name, String origin, DataType type) {
    String free = name;
    while (names.contains(free)) {
      free = origin + "_" + free;
    }
    names.add(free);
    types.add(type);
  }
}
