package io.flinktsp.internal.format;

import io.flinktsp.internal.row.RowKey;
import io.flinktsp.internal.row.Rows;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Writes a block of rows. Every table has a state of this type on every backend, so this is also
 * where a restore learns whether the table's key type has changed, or its expiry or partitioning.
 */
public final class BlockSerializer extends ImmutableSerializer<Rows> {
  private static final long serialVersionUID = 1L;

  private final String table;

  /** Not used to write, as keys are bytes already; it says how those bytes were made. */
  private final TypeSerializer<Object> keys;

  private final TypeSerializer<Object> values;

  public BlockSerializer(String table, TypeSerializer<Object> keys, TypeSerializer<Object> values) {
    this.table = table;
    this.keys = keys;
    this.values = values;
  }

  @Override
  public void serialize(Rows block, DataOutputView out) throws IOException {
    // A checkpoint's stream takes each byte by its own call, so bytes go there in batches.
    DataOutputSerializer batch = new DataOutputSerializer(1024);
    batch.writeBoolean(block.isPacked());
    VarInts.write(block.size(), batch);
    for (int slot = 0; slot < block.size(); slot++) {
      Object body = block.body(slot);
      batch.writeByte(RowKeySerializer.kindOf(body));
      RowKeySerializer.writeContent(block.code(slot), body, batch);
      values.serialize(block.value(slot), batch);
      if (batch.length() > 1 << 16) {
        drain(batch, out);
      }
    }
    drain(batch, out);
  }

  @Override
  public Rows deserialize(DataInputView in) throws IOException {
    boolean packed = in.readBoolean();
    int size = VarInts.readInt(in);
    Rows block = new Rows(packed, size);
    for (int i = 0; i < size; i++) {
      RowKey key = RowKeySerializer.readContent(in.readByte(), in);
      block.set(block.add(key.code(), key.body()), values.deserialize(in));
    }
    return block;
  }

  @Override
  public TypeSerializer<Rows> duplicate() {
    return new BlockSerializer(table, keys.duplicate(), values.duplicate());
  }

  @Override
  public TypeSerializerSnapshot<Rows> snapshotConfiguration() {
    return new Snapshot(this);
  }

  @Override
  protected List<?> parts() {
    return List.of(table, keys, values);
  }

  private static void drain(DataOutputSerializer batch, DataOutputView out) throws IOException {
    out.write(batch.getSharedBuffer(), 0, batch.length());
    batch.clear();
  }

  /** Stands for the serializer in savepoints. Values may evolve by Flink's rules; keys may not. */
  public static final class Snapshot
      extends CompositeTypeSerializerSnapshot<Rows, BlockSerializer> {
    private String table = "";

    public Snapshot() {}

    Snapshot(BlockSerializer serializer) {
      super(serializer);
      table = serializer.table;
    }

    @Override
    public TypeSerializerSchemaCompatibility<Rows> resolveSchemaCompatibility(
        TypeSerializerSnapshot<Rows> stored) {
      if (stored instanceof Snapshot old
          && !keys().resolveSchemaCompatibility(old.keys()).isCompatibleAsIs()) {
        throw new IllegalStateException(
            ("The key type of table '%s' is not the one that its rows were stored with, so they"
                    + " would not be found. Restore with the old key type, or use a new table.")
                .formatted(table));
      }
      if (stored instanceof Snapshot old && old.expires() != expires()) {
        throw new IllegalStateException(
            ("Table '%s' was stored %s expiry, which cannot be turned on or off. Restore it as it"
                    + " was, or use a new table.")
                .formatted(table, old.expires() ? "with" : "without"));
      }
      if (stored instanceof Snapshot old && old.isWhole() != isWhole()) {
        throw new IllegalStateException(
            "Table '%s' was stored %s. Restore it as it was, or rewrite the savepoint."
                .formatted(table, old.isWhole() ? "unpartitioned" : "partitioned"));
      }
      return super.resolveSchemaCompatibility(stored);
    }

    @Override
    protected int getCurrentOuterSnapshotVersion() {
      return 1;
    }

    @Override
    protected void writeOuterSnapshot(DataOutputView out) throws IOException {
      out.writeUTF(table);
    }

    @Override
    protected void readOuterSnapshot(int version, DataInputView in, ClassLoader classLoader)
        throws IOException {
      table = in.readUTF();
    }

    @Override
    protected TypeSerializer<?>[] getNestedSerializers(BlockSerializer outer) {
      return new TypeSerializer<?>[] {outer.keys, outer.values};
    }

    @Override
    @SuppressWarnings("unchecked")
    protected BlockSerializer createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return new BlockSerializer(
          table, (TypeSerializer<Object>) nested[0], (TypeSerializer<Object>) nested[1]);
    }

    private boolean isWhole() {
      return getNestedSerializerSnapshots()[1] instanceof SortedRowsSerializer.Snapshot;
    }

    private boolean expires() {
      return getNestedSerializerSnapshots()[1] instanceof ExpiringSerializer.Snapshot;
    }

    @SuppressWarnings("unchecked")
    private TypeSerializerSnapshot<Object> keys() {
      return (TypeSerializerSnapshot<Object>) getNestedSerializerSnapshots()[0];
    }
  }
}
