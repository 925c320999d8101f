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
   * Adds an amount, which may be negative, to a {@linkplain Table#asCounter counter}. A decimal may
   * have up to 100 digits on either side of its point.
   */
  @PublicEvolving
  default <K, V> void add(Table<K, V> counters, K key, V amount) {
    throw new UnsupportedOperationException("add");
  }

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

  /**
   * Starts a read of the rows whose indexed values begin with the given components, in the order of
   * those values and then of the keys. For a {@linkplain Table#withLocalIndex local} index, the
   * partition's components come first. An indexed value may be given whole or as its components,
   * and a bound may go on with a row's key.
   *
   * <p>Reading the range's {@linkplain Range#stream rows} needs them to be declared, and reading
   * its {@linkplain Range#keys keys} does not.
   */
  @PublicEvolving
  @CheckReturnValue
  default <K, V> Range<K, V> rangeBy(
      Table<K, V> table, Index<V> index, @Nullable Object... prefix) {
    throw new UnsupportedOperationException("rangeBy");
  }

  /**
   * Returns the first key of {@link #rangeBy}, which for a value of a unique index is the only one.
   */
  @PublicEvolving
  @CheckReturnValue
  default <K, V> Optional<K> lookup(Table<K, V> table, Index<V> index, @Nullable Object... value) {
    return rangeBy(table, index, value).keys().findFirst();
  }

  /**
   * Returns what a row of a table with {@linkplain Table#withHistory history} was after all earlier
   * transactions up to a timestamp, or nothing if it was missing then. The transaction fails if the
   * timestamp is later than its own, or before what the history has.
   */
  @PublicEvolving
  @CheckReturnValue
  default <K, V> Optional<V> findAsOf(Table<K, V> table, K key, long timestamp) {
    throw new UnsupportedOperationException("findAsOf");
  }

  /**
   * Returns what each earlier transaction with a timestamp from {@code from} up to, and without,
   * {@code to} has written to a row of a table with {@linkplain Table#withHistory history}, oldest
   * first. The transaction fails if the span begins before what the history has.
   */
  @PublicEvolving
  @CheckReturnValue
  default <K, V> Stream<Version<V>> versions(Table<K, V> table, K key, long from, long to) {
    throw new UnsupportedOperationException("versions");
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
   * <p>Such a follow-up declares its own keys, when it is due. It runs after all events of the
   * inputs that have its timestamp, and after the follow-ups that were scheduled for that timestamp
   * before it. An event that cannot be serialized fails this transaction.
   */
  <E> void schedule(TransactionFunction<E, ?> followUp, E event, Duration delay);

  /**
   * Schedules a follow-up as a timer with a name, in place of any that is pending under that name.
   * Each function has its own names.
   */
  @PublicEvolving
  default <E> void schedule(
      TransactionFunction<E, ?> followUp, String name, E event, Duration delay) {
    throw new UnsupportedOperationException("schedule");
  }

  /** If this transaction commits, cancels a function's timer with the name, if one is pending. */
  @PublicEvolving
  default void cancel(TransactionFunction<?, ?> followUp, String name) {
    throw new UnsupportedOperationException("cancel");
  }

  /**
   * Returns the running function, for one that {@linkplain
   * TransactionFunction.Declared#schedulesItself schedules itself}.
   */
  @PublicEvolving
  default <E> TransactionFunction<E, ?> self() {
    throw new UnsupportedOperationException("self");
  }

  /**
   * Rejects the transaction. No write takes effect, before or after this call, and the first reason
   * stands whatever the procedure goes on to do or throw.
   *
   * <p>This does not throw, because rejections are common and unwinding a stack is slow. Write
   * {@code return tx.abort("reason");}, or in a helper method throw an {@link AbortException}.
   *
   * @return null, as whichever type the procedure returns
   */
  @SuppressWarnings("TypeParameterUnusedInFormals") // Null is of every type.
  <R> @Nullable R abort(String reason);

  /** Returns the transaction's place in time: its event's timestamp, unless that came late. */
  long timestamp();
}
