package io.flinktsp.api;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Procedure}'s view of its declared rows. Valid only during that call, on its thread.
 *
 * <p>It shows the writes of all earlier transactions, and its own. Values go in and out as copies:
 * changing an object in place changes no row until it is {@link #put}.
 *
 * <p>Touching a key that was not declared, or writing one declared for reading, throws and fails
 * the transaction, even if the procedure catches the exception.
 */
public interface Transaction {
  /**
   * Returns the row's value, or the table's default if the row is missing.
   *
   * @throws NoSuchElementException if the row is missing and the table has no default
   */
  <K, V> V get(Table<K, V> table, K key);

  /** Returns the row's value, or nothing if the row is missing, whatever the table's default. */
  <K, V> Optional<V> find(Table<K, V> table, K key);

  /** Creates or replaces the row. */
  <K, V> void put(Table<K, V> table, K key, V value);

  /** Removes the row if it exists. */
  <K> void delete(Table<K, ?> table, K key);

  /**
   * Rejects the transaction. No write takes effect, before or after this call, and the first reason
   * stands whatever the procedure goes on to do or throw.
   *
   * <p>This does not throw, because rejections are common and unwinding a stack is slow. Write
   * {@code return tx.abort("reason");}.
   *
   * @return null, as whichever type the procedure returns
   */
  @SuppressWarnings("TypeParameterUnusedInFormals") // Null is of every type.
  <R> @Nullable R abort(String reason);

  /** Returns the transaction's place in time: its event's timestamp, unless that came late. */
  long timestamp();
}
