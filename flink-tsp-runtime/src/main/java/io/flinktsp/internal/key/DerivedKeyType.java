package io.flinktsp.internal.key;

import io.flinktsp.api.Table;
import io.flinktsp.internal.value.OpaqueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The type of {@link DerivedKey}s. Their components are the row's, with the part's put in among
 * them. So a derived table can have the partitions of the user's, and follows each change that the
 * user's keys may go through between runs.
 */
public final class DerivedKeyType extends OpaqueType<DerivedKey> {
  private static final long serialVersionUID = 1L;
  private static final int LAST = -1;

  /** No field's name can begin with this. */
  private static final String PART = "+";

  final TypeInformation<?> rowType;
  final TypeInformation<?> partType;
  private final int place;
  private final boolean partitionedByRow;

  private DerivedKeyType(
      TypeInformation<?> rowType,
      TypeInformation<?> partType,
      int place,
      boolean partitionedByRow) {
    this.rowType = rowType;
    this.partType = partType;
    this.place = place;
    this.partitionedByRow = partitionedByRow;
  }

  /**
   * Returns keys that sort by so many of the row's components, then by the part, and then by the
   * others.
   */
  public static DerivedKeyType withPartAt(
      int place, TypeInformation<?> rowType, TypeInformation<?> partType) {
    return new DerivedKeyType(rowType, partType, place, false);
  }

  /**
   * Returns keys that sort by the table's, and then by the part. For a plain table, each row's are
   * a partition with the row's key.
   */
  public static DerivedKeyType withPartLast(Table<?, ?> table, TypeInformation<?> partType) {
    return new DerivedKeyType(table.keyType(), partType, LAST, !table.isOrdered());
  }

  /** Tells whether a table has a partition for each row of another. */
  /** Returns the type of keys that have a partition for each value of the first type. */
  public static DerivedKeyType inPartitionsOf(
      TypeInformation<?> rowType, TypeInformation<?> partType) {
    return new DerivedKeyType(rowType, partType, LAST, true);
  }

  public static boolean isPartitionedByRow(Table<?, ?> table) {
    return table.keyType() instanceof DerivedKeyType derived && derived.partitionedByRow;
  }

  /** Returns how many of the row's components come before the part's. */
  int placeAmong(int rowComponents) {
    return place == LAST ? rowComponents : place;
  }

  CompositeEncoding encoding(KeyPath path) {
    CompositeEncoding row = CompositeEncoding.around(Encodings.of(rowType, path));
    CompositeEncoding part = CompositeEncoding.around(Encodings.of(partType, path));
    int width = row.components().size();
    int end = width + part.components().size();
    List<CompositeEncoding.Component> all = new ArrayList<>(nested(row, "", 0, DerivedKey::row));
    all.addAll(placeAmong(width), nested(part, PART, width, DerivedKey::part));
    return new CompositeEncoding(
        all,
        values ->
            new DerivedKey(
                row.make(Arrays.copyOf(values, width)),
                part.make(Arrays.copyOfRange(values, width, end))));
  }

  private static List<CompositeEncoding.Component> nested(
      CompositeEncoding inner, String prefix, int offset, Function<DerivedKey, Object> half) {
    return inner.components().stream()
        .map(
            component ->
                new CompositeEncoding.Component(
                    prefix + component.name(),
                    offset + component.position(),
                    component.encoding(),
                    key -> component.getter().get(half.apply((DerivedKey) key))))
        .toList();
  }

  @Override
  public TypeSerializer<DerivedKey> createSerializer(SerializerConfig config) {
    throw new UnsupportedOperationException("Derived keys are only ever encoded");
  }

  @Override
  public Class<DerivedKey> getTypeClass() {
    return DerivedKey.class;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DerivedKeyType that
        && rowType.equals(that.rowType)
        && partType.equals(that.partType)
        && place == that.place
        && partitionedByRow == that.partitionedByRow;
  }

  @Override
  public int hashCode() {
    return rowType.hashCode();
  }

  @Override
  public String toString() {
    return rowType + " with " + partType;
  }
}
