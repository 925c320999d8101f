package io.flinktsp.internal.format;

import io.flinktsp.api.Table;
import io.flinktsp.internal.key.DerivedKeyType;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.KeyFormat;
import io.flinktsp.internal.type.StoredType;
import io.flinktsp.internal.type.Structure;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * How a table's rows are stored.
 *
 * @param partitionSize how many of a key's components name its partition
 * @param dealt whether rows or partitions go by an int that is dealt to the key groups
 * @param counters whether a key may be stored several times, with the parts of a sum
 * @param values the type of the user's values, without the deadline that a row may have
 * @param derived the hidden tables that were kept up to date with the rows
 */
public record TableFormat(
    KeyFormat keys,
    boolean expires,
    int partitionSize,
    boolean dealt,
    boolean counters,
    StoredType values,
    Derived derived) {
  /** The partition size of a table whose rows each stand alone. */
  public static final int PLAIN = -1;

  /** That of a table which has a partition for each row of a plain one. */
  private static final int BY_ROW = -2;

  /**
   * What a table's hidden ones were made by.
   *
   * @param fingerprints by the hidden table's name. That of a history is its retention.
   * @param historyStart the earliest timestamp as of which the history can tell the rows
   */
  public record Derived(SortedMap<String, Long> fingerprints, long historyStart) {
    public static final Derived NONE = new Derived(Collections.emptySortedMap(), Long.MIN_VALUE);

    static Derived read(DataInputView in) throws IOException {
      SortedMap<String, Long> fingerprints = new TreeMap<>();
      for (int count = in.readInt(); count > 0; count--) {
        fingerprints.put(in.readUTF(), in.readLong());
      }
      return new Derived(fingerprints, in.readLong());
    }

    void write(DataOutputView out) throws IOException {
      out.writeInt(fingerprints.size());
      for (Map.Entry<String, Long> table : fingerprints.entrySet()) {
        out.writeUTF(table.getKey());
        out.writeLong(table.getValue());
      }
      out.writeLong(historyStart);
    }
  }

  /** Returns the format in which this job stores a table with the given serializer of values. */
  public static TableFormat of(Table<?, ?> table, TypeSerializer<?> values, Derived derived) {
    return new TableFormat(
        new KeyFormat.Encoded(KeyCodec.of(table).structure()),
        table.expiry().isPresent(),
        partitionSizeOf(table),
        isDealt(table),
        table.isCounter(),
        StoredType.of(values.snapshotConfiguration()),
        derived);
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
        in.readBoolean(),
        in.readBoolean(),
        StoredType.read(in),
        Derived.read(in));
  }

  /** Takes the snapshot of the serializer of what format 1 stored under one key. */
  public static TableFormat inFormatOne(KeyFormat keys, TypeSerializerSnapshot<?> stored) {
    return new TableFormat(
        keys,
        stored instanceof ExpiringSerializer.Snapshot,
        stored instanceof SortedRowsSerializer.Snapshot ? 0 : PLAIN,
        false,
        false,
        StoredType.of(stored instanceof FormatOneSnapshot wrapper ? wrapper.inner() : stored),
        Derived.NONE);
  }

  private static int partitionSizeOf(Table<?, ?> table) {
    return DerivedKeyType.isPartitionedByRow(table)
        ? BY_ROW
        : table.partition().map(List::size).orElse(PLAIN);
  }

  /**
   * Tells whether a table's rows have the partitions and the key groups that the stored ones had.
   */
  public boolean isPlacedLike(Table<?, ?> table) {
    return partitionSize == partitionSizeOf(table) && dealt == isDealt(table);
  }

  private static boolean isDealt(Table<?, ?> table) {
    return new KeyComponents(table, KeyCodec.of(table)).isDealt();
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
    out.writeBoolean(dealt);
    out.writeBoolean(counters);
    values.write(out);
    derived.write(out);
  }
}
