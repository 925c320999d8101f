package io.flinktsp.internal.txn;

import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import java.util.Optional;

/** The part of a {@link Transaction} that an operation uses. */
interface RowView {
  <K, V> V get(Table<K, V> table, K key);

  <K, V> Optional<V> find(Table<K, V> table, K key);

  <K, V> void put(Table<K, V> table, K key, V value);

  <K> void delete(Table<K, ?> table, K key);
}
