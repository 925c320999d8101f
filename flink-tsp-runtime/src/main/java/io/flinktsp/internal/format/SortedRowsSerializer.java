package io.flinktsp.internal.format;

import io.flinktsp.internal.store.SortedRows;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes an unpartitioned table as a count and its rows. */
public final class SortedRowsSerializer extends WireSerializer<Object> {
  private static final long serialVersionUID = 1L;

  private final TypeSerializer<Object> values;

  SortedRowsSerializer(TypeSerializer<Object> values) {
    this.values = values;
  }

  @Override
  public void serialize(Object stored, DataOutputView out) throws IOException {
    SortedRows rows = SortedRows.in(stored);
    VarInts.write(rows.size(), out);
    for (SortedRows.Row row : rows.all()) {
      RowKeySerializer.write(row.key(), out);
      values.serialize(row.value(), out);
    }
  }

  @Override
  public Object deserialize(DataInputView in) throws IOException {
    SortedRows rows = SortedRows.EMPTY;
    for (int count = VarInts.readInt(in); count > 0; count--) {
      rows = rows.with(RowKeySerializer.read(in), values.deserialize(in));
    }
    return rows;
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new SortedRowsSerializer(values.duplicate());
  }

  @Override
  protected List<?> parts() {
    return List.of(values);
  }

  /** Holds the snapshot of the values. */
  public static final class Snapshot extends FormatOneSnapshot {
    @Override
    void skip(DataInputView in, ValueReader inner) throws IOException {
      for (int count = VarInts.readInt(in); count > 0; count--) {
        RowKeySerializer.read(in);
        inner.read(in);
      }
    }
  }
}
