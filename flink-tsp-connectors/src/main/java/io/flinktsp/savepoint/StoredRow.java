package io.flinktsp.savepoint;

import io.flinktsp.api.Table;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * One row of a table, on its way into or out of a savepoint.
 *
 * @param key the row's key
 * @param value the row's value
 * @param deadline the last timestamp at which the row exists. A table with expiry gives and needs
 *     it. Any other table gives null, and ignores it.
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public record StoredRow<K, V>(K key, V value, @Nullable Long deadline) {
  /** Returns a row with no deadline. */
  public static <K, V> StoredRow<K, V> of(K key, V value) {
    return new StoredRow<>(key, value, null);
  }

  /**
   * Returns Flink's type for a table's rows, as in {@code map(function, StoredRow.type(table))}.
   */
  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  public static <K, V> TypeInformation<StoredRow<K, V>> type(Table<K, V> table) {
    return Types.POJO(
        (Class<StoredRow<K, V>>) (Class<?>) StoredRow.class,
        Map.of("key", table.keyType(), "value", table.valueType(), "deadline", Types.LONG));
  }

  /** Returns this row under another key, which may be of another type. */
  public <T> StoredRow<T, V> withKey(T newKey) {
    return new StoredRow<>(newKey, value, deadline);
  }

  /** Returns this row with another value, which may be of another type. */
  public <T> StoredRow<K, T> withValue(T newValue) {
    return new StoredRow<>(key, newValue, deadline);
  }

  /** Returns this row with the last timestamp at which it is to exist. */
  public StoredRow<K, V> withDeadline(long timestamp) {
    return new StoredRow<>(key, value, timestamp);
  }
}
