package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * What one committed transaction did to one row.
 *
 * <p>A table's changes come in the serial order, and those of one transaction stand together. A
 * consumer that looks at its copy of the table only after a change that {@linkplain #isLastInTable
 * is the last} never sees half a transaction.
 *
 * @param <K> the type of the table's keys
 * @param <V> the type of the table's values
 */
@TypeInfo(Change.TypeFactory.class)
public final class Change<K, V> {
  private final K key;
  private final @Nullable V before;
  private final @Nullable V after;
  private final long timestamp;
  private final long ordinal;
  private final boolean lastInTable;
  private final int transactionSize;

  private Change(
      K key,
      @Nullable V before,
      @Nullable V after,
      long timestamp,
      long ordinal,
      boolean lastInTable,
      int transactionSize) {
    this.key = requireNonNull(key, "key");
    this.before = before;
    this.after = after;
    this.timestamp = timestamp;
    this.ordinal = ordinal;
    this.lastInTable = lastInTable;
    this.transactionSize = transactionSize;
  }

  /** Makes a change. Each argument is what the accessor of its name returns. */
  public static <K, V> Change<K, V> of(
      K key,
      @Nullable V before,
      @Nullable V after,
      long timestamp,
      long ordinal,
      boolean lastInTable,
      int transactionSize) {
    return new Change<>(key, before, after, timestamp, ordinal, lastInTable, transactionSize);
  }

  /** Returns Flink's type for the changes of a table with these types. */
  public static <K, V> TypeInformation<Change<K, V>> type(
      TypeInformation<K> keyType, TypeInformation<V> valueType) {
    return new ChangeType<>(
        requireNonNull(keyType, "keyType"), requireNonNull(valueType, "valueType"));
  }

  /** Returns the row's key. */
  public K key() {
    return key;
  }

  /** Returns the value that the transaction found, or null if the row was missing. */
  public @Nullable V before() {
    return before;
  }

  /** Returns the value that the transaction left, or null if it deleted the row. */
  public @Nullable V after() {
    return after;
  }

  /** Returns the timestamp at which the transaction ran. */
  public long timestamp() {
    return timestamp;
  }

  /**
   * Returns how many transactions with this timestamp changed a watched table before this one. With
   * the timestamp, it names the transaction in the streams of all tables of the operator.
   */
  public long ordinal() {
    return ordinal;
  }

  /** Tells whether this is the transaction's last change to this table. */
  public boolean isLastInTable() {
    return lastInTable;
  }

  /** Returns how many changes the transaction made to all watched tables together. */
  public int transactionSize() {
    return transactionSize;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Change<?, ?> that && Arrays.deepEquals(fields(), that.fields());
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(fields());
  }

  @Override
  public String toString() {
    return "Change" + Arrays.deepToString(fields());
  }

  private @Nullable Object[] fields() {
    return new @Nullable Object[] {
      key, before, after, timestamp, ordinal, lastInTable, transactionSize
    };
  }

  /**
   * Lets Flink's type extraction find the type of a change.
   *
   * @param <K> the type of the table's keys
   * @param <V> the type of the table's values
   */
  @Internal
  public static final class TypeFactory<K, V> extends TypeInfoFactory<Change<K, V>> {
    /** For Flink to call. */
    public TypeFactory() {}

    @Override
    public TypeInformation<Change<K, V>> createTypeInfo(
        Type type, Map<String, TypeInformation<?>> parameters) {
      return type(
          WrapperType.parameter(parameters, "K", Change.class),
          WrapperType.parameter(parameters, "V", Change.class));
    }
  }
}
