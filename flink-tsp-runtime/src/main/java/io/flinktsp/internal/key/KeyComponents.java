package io.flinktsp.internal.key;

import io.flinktsp.api.Table;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * The components of a table's keys, of which the leading ones name a partition or a range. Those of
 * a derived table are named as the row's. For one thread.
 *
 * <p>A partition has a {@link RowKey} of its own, which is that of a plain table's row with the
 * same components. So equal partitions of all tables, and such rows, are in one key group.
 */
public final class KeyComponents implements KeyRanges {
  /** The partition of an unpartitioned table. It falls in key group 0, and so on shard 0. */
  public static final RowKey SINGLE_PARTITION = new RowKey(0xC71DDA1200000000L, null);

  private final Table<?, ?> table;
  private final KeyCodec codec;
  private final List<KeyComponent> components;
  private final int partitionSize;
  private final boolean startsWithInt;
  private final String subject;

  /** Null unless each partition goes with one row of another table, whose keys this encodes. */
  private final @Nullable KeyCodec rows;

  private final KeyWriter out = new KeyWriter();

  /** Throws unless the table is partitioned by leading components of its key, if by any. */
  public KeyComponents(Table<?, ?> table, KeyCodec codec) {
    this.table = table;
    this.codec = codec;
    subject = "the keys of table '" + table.name() + "'";
    TypeInformation<?> leading =
        table.keyType() instanceof DerivedKeyType derived ? derived.rowType : null;
    KeyCodec leadingCodec = leading == null ? codec : KeyCodec.of(leading, subject);
    components =
        KeyComponent.allOf(leading == null ? table.keyType() : leading, leadingCodec.encoding());
    rows = DerivedKeyType.isPartitionedByRow(table) ? leadingCodec : null;
    List<String> partition = table.partition().orElse(List.of());
    partitionSize = partition.size();
    startsWithInt = !components.isEmpty() && components.get(0).isInt();
    if (partitionSize > 0 && !(codec.encoding() instanceof CompositeEncoding)) {
      throw new IllegalArgumentException(
          "Table '%s' cannot be partitioned by %s, because its key type %s is no record, POJO, tuple or row"
              .formatted(table.name(), partition, table.keyType()));
    }
    if (!names().stream().limit(partitionSize).toList().equals(partition)) {
      throw new IllegalArgumentException(
          "Table '%s' cannot be partitioned by %s. A partition is the first so many of the key's components, which are %s."
              .formatted(table.name(), partition, names()));
    }
  }

  /** Returns the arguments of a call with any number of them, to which a lone null is no array. */
  public static @Nullable Object[] given(@Nullable Object @Nullable [] arguments) {
    return arguments == null ? new Object[1] : arguments;
  }

  /** Returns how many components name a partition. */
  public int partitionSize() {
    return partitionSize;
  }

  /** Tells whether the rows or the partitions go by one int. */
  public boolean isDealt() {
    if (rows != null || !table.isOrdered()) {
      TypeInformation<?> type =
          table.keyType() instanceof DerivedKeyType derived ? derived.rowType : table.keyType();
      return type.getTypeClass() == Integer.class;
    }
    return partitionSize == 1 && startsWithInt;
  }

  /** Returns the partition of an encoded key. */
  public RowKey partitionOfKey(byte[] key) {
    return rows != null
        ? rows.rowKeyOf(((DerivedKey) codec.decode(key)).row())
        : partitionIn(key, /* isWholeKey= */ true);
  }

  /** Returns the partition that these very components name, or throws. */
  public RowKey partitionNamed(@Nullable Object[] values) {
    if (values.length != partitionSize) {
      throw new IllegalArgumentException(
          "A partition of table '%s' has the components %s, but was given %s"
              .formatted(
                  table.name(), names().subList(0, partitionSize), Arrays.deepToString(values)));
    }
    return partitionIn(encode(values), /* isWholeKey= */ false);
  }

  @Override
  public KeyRange rangeOf(@Nullable Object[] leading) {
    return KeyRange.withPrefix(encode(leading));
  }

  /** The bound may also be a whole key. */
  @Override
  public KeyRange rangeAt(@Nullable Object[] prefix, @Nullable Object[] bound) {
    Object first = bound.length == 1 ? bound[0] : null;
    if (first != null
        && table.keyType().getTypeClass().isInstance(first)
        && !(prefix.length < components.size()
            && components.get(prefix.length).type().isInstance(first))) {
      return KeyRange.only(codec.encode(first));
    }
    return KeyRanges.super.rangeAt(prefix, bound);
  }

  /** Returns the text of a partition's components. */
  public String textOf(RowKey partition) {
    if (rows != null) {
      return String.valueOf(
          partition.body() instanceof KeyBytes key
              ? rows.decode(key.bytes())
              : partition.body() == null ? numberOf(partition) : partition.body());
    }
    if (partitionSize == 0) {
      return "*";
    }
    if (!(partition.body() instanceof KeyBytes prefix)) {
      return String.valueOf(partition.body() == null ? numberOf(partition) : partition.body());
    }
    KeyReader in = KeyReader.withoutScales(prefix.bytes());
    return components.stream()
        .limit(partitionSize)
        .map(component -> String.valueOf(component.encoding().readNullable(in)))
        .collect(Collectors.joining(", "));
  }

  private long numberOf(RowKey partition) {
    return isDealt() ? Dealing.numberOf(partition.code()) : partition.code();
  }

  private RowKey partitionIn(byte[] bytes, boolean isWholeKey) {
    if (partitionSize == 0) {
      return SINGLE_PARTITION;
    }
    KeyReader in = new KeyReader(bytes, 0, bytes.length);
    if (partitionSize == 1 && bytes[0] != KeyWriter.NULL) {
      if (components.get(0).isInteger()) {
        long number = in.readNumber();
        return new RowKey(
            startsWithInt && number == (int) number ? Dealing.codeOf((int) number) : number, null);
      }
      if (components.get(0).isText()) {
        return RowKey.withBody(in.readText());
      }
    }
    for (int index = 0; isWholeKey && index < partitionSize; index++) {
      components.get(index).encoding().readNullable(in);
    }
    return RowKey.withBody(new KeyBytes(isWholeKey ? Arrays.copyOf(bytes, in.position()) : bytes));
  }

  private byte[] encode(@Nullable Object[] values) {
    if (values.length > components.size()) {
      throw new IllegalArgumentException(
          "A key of table '%s' has the components %s, but %d were given: %s"
              .formatted(table.name(), names(), values.length, Arrays.deepToString(values)));
    }
    out.clear();
    for (int index = 0; index < values.length; index++) {
      components.get(index).write(values[index], out, subject);
    }
    return out.toBytes();
  }

  private List<String> names() {
    return components.stream().map(KeyComponent::name).toList();
  }
}
