package io.flinktsp.api;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Collects the operations of one transaction. Valid only during {@link OperationPlan#plan}.
 *
 * <p>They take effect in the order listed, so each sees the writes of those before it, and they
 * commit together or not at all. The rules of {@link Transaction} on declared keys, defaults and
 * copies hold here too.
 *
 * <p>Functions and conditions must have no side effects. They may run on any worker, and a first
 * time on a value that an earlier transaction then fails to commit. What they return or throw on
 * such a value is dropped. They may change the value that they are given, but nothing that they
 * have captured.
 */
public interface Operations {
  /** Reads a row, as {@link Transaction#get} does. */
  <K, V> Operation<V> read(Table<K, V> table, K key);

  /** Reads a row that may be missing, as {@link Transaction#find} does. */
  <K, V> Operation<Optional<V>> find(Table<K, V> table, K key);

  /** Writes a value that is known already, and yields it. */
  <K, V> Operation<V> write(Table<K, V> table, K key, V value);

  /** Writes a value that comes from other rows, and yields it. */
  <K, V> Operation<V> writeFrom(Table<K, V> table, K key, Operand<V> value);

  /** Replaces a row's value by a function of it, and yields the new value. */
  <K, V> Operation<V> modify(Table<K, V> table, K key, UnaryOperator<V> function);

  /** Replaces a row's value by a function of it and of other rows, and yields the new value. */
  <K, V, A> Operation<V> modify(
      Table<K, V> table, K key, Operand<A> other, BiFunction<V, A, V> function);

  /** Removes a row, and yields whether it existed. */
  <K> Operation<Boolean> delete(Table<K, ?> table, K key);

  /** Yields a value that is known already. */
  <V> Operand<V> constant(V value);

  /** Yields the values of many operands, in their order. */
  <V> Operand<List<V>> all(List<? extends Operand<V>> operands);
}
