package io.flinktsp.api;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;
import javax.annotation.CheckReturnValue;
import org.apache.flink.annotation.PublicEvolving;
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
   * Starts a read of the rows whose keys begin with the given components. In a function that
   * declares its keys, those must include all that the table is {@linkplain Table#partitionedBy
   * partitioned by}, and the partition must be declared.
   *
   * <pre>{@code
   * tx.range(entries, account).lessThan(lastSeen).descending().limit(20).stream().toList()
   * }</pre>
   */
  @PublicEvolving
  @CheckReturnValue
  default <K, V> Range<K, V> range(Table<K, V> table, @Nullable Object... prefix) {
    throw new UnsupportedOperationException("range");
  }

  /** Returns all rows of a table, as {@code range(table).stream()} does. */
  <K, V> Stream<Map.Entry<K, V>> scan(Table<K, V> table);

  /** Returns the rows from the key {@code from} up to, and without, the key {@code to}. */
  <K, V> Stream<Map.Entry<K, V>> scan(Table<K, V> table, K from, K to);

  /** Stages a tuple in a window that this function owns, which slides if that is due. */
  <T> void append(SlidingWindow<T> window, T tuple);

  /** Returns what a window that this function owns has shown since its last slide, oldest first. */
  <T> List<T> contents(SlidingWindow<T> window);

  /**
   * Passes an event to a function that this one {@linkplain TransactionFunction.Declared#triggers
   * triggers} or {@linkplain TransactionFunction.Declared#nests nests}. It runs after this
   * procedure has returned.
   */
  <E> void emit(TransactionFunction<E, ?> next, E event);

  /**
   * If this transaction commits, runs a function that this one {@linkplain
   * TransactionFunction.Declared#schedules schedules} at the timestamp plus the delay.
   *
   * <p>Such a follow-up declares its own keys. It runs after all events of the inputs that have its
   * timestamp, and after the follow-ups that were scheduled for that timestamp before it. It cannot
   * be cancelled, so let it check whether it is still needed.
   */
  <E> void schedule(TransactionFunction<E, ?> followUp, E event, Duration delay);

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
