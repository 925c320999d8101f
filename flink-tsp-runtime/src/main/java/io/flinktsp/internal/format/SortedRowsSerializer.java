package io.flinktsp.internal.format;

import io.flinktsp.internal.row.SortedRows;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes an unpartitioned table as a count and its rows. */
public final class SortedRowsSerializer extends WrappingSerializer {
  private static final long serialVersionUID = 1L;

  SortedRowsSerializer(TypeSerializer<Object> values) {
    super(values);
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
      rows = rows.with(RowKeySerializer.readContent(in.readByte(), in), values.deserialize(in));
    }
    return rows;
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new SortedRowsSerializer(values.duplicate());
  }

  @Override
  public TypeSerializerSnapshot<Object> snapshotConfiguration() {
    return new Snapshot(this);
  }

  /** Stands for the serializer in savepoints. */
  public static final class Snapshot extends WrapperSnapshot {
    public Snapshot() {}

    Snapshot(SortedRowsSerializer serializer) {
      super(serializer);
    }

    @Override
    WrappingSerializer around(TypeSerializer<Object> values) {
      return new SortedRowsSerializer(values);
    }
  }
}
