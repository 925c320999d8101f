package io.flinktsp.internal.format;

import io.flinktsp.internal.row.SortedRows;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Writes an unpartitioned table as a count and its rows, whose values may evolve by Flink's rules.
 */
public final class SortedRowsSerializer extends ImmutableSerializer<Object> {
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

  @Override
  protected List<?> parts() {
    return List.of(values);
  }

  /** Stands for the serializer in savepoints. */
  public static final class Snapshot
      extends CompositeTypeSerializerSnapshot<Object, SortedRowsSerializer> {
    public Snapshot() {}

    Snapshot(SortedRowsSerializer serializer) {
      super(serializer);
    }

    @Override
    protected int getCurrentOuterSnapshotVersion() {
      return 1;
    }

    @Override
    protected TypeSerializer<?>[] getNestedSerializers(SortedRowsSerializer outer) {
      return new TypeSerializer<?>[] {outer.values};
    }

    @Override
    @SuppressWarnings("unchecked")
    protected SortedRowsSerializer createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return new SortedRowsSerializer((TypeSerializer<Object>) nested[0]);
    }
  }
}
