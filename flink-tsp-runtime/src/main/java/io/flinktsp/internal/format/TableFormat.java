package io.flinktsp.internal.format;

import io.flinktsp.api.Table;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.KeyFormat;
import io.flinktsp.internal.type.StoredType;
import io.flinktsp.internal.type.Structure;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * How a table's rows are stored.
 *
 * @param partitionSize how many of a key's components name its partition
 * @param values the type of the user's values, without the deadline that a row may have
 */
public record TableFormat(KeyFormat keys, boolean expires, int partitionSize, StoredType values) {
  /** The partition size of a table whose rows each stand alone. */
  public static final int PLAIN = -1;

  /** Returns the format in which this job stores a table with the given serializer of values. */
  public static TableFormat of(Table<?, ?> table, TypeSerializer<?> values) {
    return new TableFormat(
        new KeyFormat.Encoded(KeyCodec.of(table).structure()),
        table.expiry().isPresent(),
        partitionSizeOf(table),
        StoredType.of(values.snapshotConfiguration()));
  }

  /** Returns what the snapshot of a table's state of blocks says, which it has on every backend. */
  public static TableFormat in(TypeSerializerSnapshot<?> blocks) throws IOException {
    if (blocks instanceof BlockSerializer.Snapshot old) {
      return inFormatOne(
          new KeyFormat.Serialized(StoredType.of(old.getNestedSerializerSnapshots()[0])),
          old.inner());
    }
    DataInputView in = ((FramedSerializer.Described) blocks).description();
    return new TableFormat(
        new KeyFormat.Encoded(Structure.read(in)),
        in.readBoolean(),
        in.readInt(),
        StoredType.read(in));
  }

  /** Takes the snapshot of the serializer of what format 1 stored under one key. */
  public static TableFormat inFormatOne(KeyFormat keys, TypeSerializerSnapshot<?> stored) {
    return new TableFormat(
        keys,
        stored instanceof ExpiringSerializer.Snapshot,
        stored instanceof SortedRowsSerializer.Snapshot ? 0 : PLAIN,
        StoredType.of(stored instanceof FormatOneSnapshot wrapper ? wrapper.inner() : stored));
  }

  public static int partitionSizeOf(Table<?, ?> table) {
    return table.partition().map(List::size).orElse(PLAIN);
  }

  public boolean isOrdered() {
    return partitionSize != PLAIN;
  }

  public boolean isFormatOne() {
    return keys instanceof KeyFormat.Serialized;
  }

  void write(DataOutputView out) throws IOException {
    ((KeyFormat.Encoded) keys).structure().write(out);
    out.writeBoolean(expires);
    out.writeInt(partitionSize);
    values.write(out);
  }
}
