package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Operand;
import io.flinktsp.api.Operation;
import io.flinktsp.api.OperationPlan;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Table;
import io.flinktsp.internal.store.Catalog;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The operations of one transaction. They are first listed, then run in that order. */
final class OperationList implements Operations {
  /** The event that the plan was given. */
  final Object event;

  /** The tables of the worker that lists the operations. Another may run them. */
  private final Catalog catalog;

  private @Nullable OperationNode<?> first;
  private @Nullable OperationNode<?> last;
  private @Nullable OperationNode<?> result;
  private int size;

  private OperationList(Object event, Catalog catalog) {
    this.event = event;
    this.catalog = catalog;
  }

  static OperationList of(OperationPlan<Object, Object> plan, Object event, Catalog catalog)
      throws Exception {
    OperationList list = new OperationList(event, catalog);
    list.result = list.own(plan.plan(event, list));
    return list;
  }

  @Override
  public <K, V> Operation<V> read(Table<K, V> table, K key) {
    return onRow(OperationKind.READ, table, key, null, null);
  }

  @Override
  public <K, V> Operation<Optional<V>> find(Table<K, V> table, K key) {
    return onRow(OperationKind.FIND, table, key, null, null);
  }

  @Override
  public <K, V> Operation<V> write(Table<K, V> table, K key, V value) {
    return onRow(
        OperationKind.WRITE,
        table,
        key,
        value instanceof Long ? value : copyOf(table, value),
        null);
  }

  @Override
  public <K, V> Operation<V> writeFrom(Table<K, V> table, K key, Operand<V> value) {
    return onRow(OperationKind.WRITE_FROM, table, key, null, own(value));
  }

  @Override
  public <K, V> Operation<V> modify(Table<K, V> table, K key, UnaryOperator<V> function) {
    return onRow(OperationKind.MODIFY, table, key, function, null);
  }

  @Override
  public <K, V, A> Operation<V> modify(
      Table<K, V> table, K key, Operand<A> other, BiFunction<V, A, V> function) {
    return onRow(OperationKind.MODIFY_WITH, table, key, function, own(other));
  }

  @Override
  public <K> Operation<Boolean> delete(Table<K, ?> table, K key) {
    return onRow(OperationKind.DELETE, table, key, null, null);
  }

  @Override
  public <V> Operand<V> constant(V value) {
    return derived(OperationKind.CONSTANT, value, null, null);
  }

  @Override
  public <V> Operand<List<V>> all(List<? extends Operand<V>> operands) {
    OperationNode<?>[] sources = new OperationNode<?>[operands.size()];
    int count = 0;
    for (Operand<V> operand : operands) {
      sources[count++] = own(operand);
    }
    return derived(OperationKind.ALL, sources, null, null);
  }

  /** Runs the list as a procedure would, so that one engine serves both styles. */
  @Nullable Object run(ActiveTransaction tx) {
    for (OperationNode<?> node = first; node != null; node = node.next) {
      String rejection = node.run(tx);
      if (rejection != null) {
        return tx.abort(rejection);
      }
    }
    return requireNonNull(result).value;
  }

  @Nullable OperationNode<?> first() {
    return first;
  }

  int size() {
    return size;
  }

  <V> OperationNode<V> derived(
      OperationKind kind,
      @Nullable Object argument,
      @Nullable OperationNode<?> left,
      @Nullable OperationNode<?> right) {
    return add(new OperationNode<>(this, kind, null, null, argument, left, right));
  }

  <V> OperationNode<V> own(Operand<V> operand) {
    if (operand instanceof OperationNode<V> node && node.list == this) {
      return node;
    }
    throw new IllegalArgumentException(
        "An operand must come from this event's Operations, but got " + operand);
  }

  void checkListing() {
    if (result != null) {
      throw new IllegalStateException("Operations can be listed only while plan() runs");
    }
  }

  /** Takes the value as it is now, since the plan may change it before the write runs. */
  private @Nullable Object copyOf(Table<?, ?> table, @Nullable Object value) {
    checkListing();
    try {
      return value == null ? null : catalog.get(catalog.indexOf(table)).copy(value);
    } catch (RuntimeException e) {
      return value; // The write meets the same fault, at the right point among the conditions.
    }
  }

  private <V> OperationNode<V> onRow(
      OperationKind kind,
      Table<?, ?> table,
      Object key,
      @Nullable Object argument,
      @Nullable OperationNode<?> source) {
    return add(new OperationNode<>(this, kind, table, key, argument, source, null));
  }

  private <V> OperationNode<V> add(OperationNode<V> node) {
    checkListing();
    if (last == null) {
      first = node;
    } else {
      last.next = node;
    }
    last = node;
    size++;
    return node;
  }
}
