package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Operand;
import io.flinktsp.api.Operation;
import io.flinktsp.api.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An operation on a row, or a value derived from other nodes. */
@SuppressWarnings("unchecked") // The generics of Operations match each argument with its kind.
final class OperationNode<V> implements Operation<V> {
  final OperationList list;
  final OperationKind kind;
  final @Nullable Table<Object, Object> table;
  final @Nullable Object key;

  /** The function, the value or the sources, as the kind says. */
  private final @Nullable Object argument;

  private final @Nullable OperationNode<?> left;
  private final @Nullable OperationNode<?> right;

  @Nullable Condition before;
  @Nullable Condition after;
  @Nullable OperationNode<?> next;
  @Nullable Object value;

  /** Null unless the transaction is {@linkplain SplitTransaction split}. */
  @Nullable Speculation guess;

  private boolean started;
  private boolean done;

  OperationNode(
      OperationList list,
      OperationKind kind,
      @Nullable Table<?, ?> table,
      @Nullable Object key,
      @Nullable Object argument,
      @Nullable OperationNode<?> left,
      @Nullable OperationNode<?> right) {
    this.list = list;
    this.kind = kind;
    this.table = (Table<Object, Object>) table;
    this.key = key;
    this.argument = argument;
    this.left = left;
    this.right = right;
  }

  @Override
  public <T> Operand<T> map(Function<V, T> function) {
    return list.derived(OperationKind.MAP, function, this, null);
  }

  @Override
  public <A, T> Operand<T> with(Operand<A> other, BiFunction<V, A, T> function) {
    return list.derived(OperationKind.WITH, function, this, list.own(other));
  }

  @Override
  public <A> Operation<V> require(Operand<A> other, Predicate<A> condition, String reason) {
    list.checkListing();
    before = new Condition(before, list.own(other), condition, reason);
    return this;
  }

  @Override
  public Operation<V> ensure(Predicate<V> condition, String reason) {
    list.checkListing();
    after = new Condition(after, this, condition, reason);
    return this;
  }

  /** Returns how many nodes this one's value is made from. */
  int sources() {
    return kind == OperationKind.ALL ? all().length : right != null ? 2 : left != null ? 1 : 0;
  }

  OperationNode<?> source(int index) {
    return kind == OperationKind.ALL ? all()[index] : requireNonNull(index == 0 ? left : right);
  }

  /** Tells whether a condition may ask for the value before this node's turn. */
  boolean canRunEarly() {
    return !kind.writes && before == null && after == null;
  }

  /** Runs on committed values, and returns the reason of the first condition that is false. */
  @Nullable String run(ActiveTransaction tx) {
    if (done) {
      return null;
    }
    started = true;
    String rejection = before == null ? null : before.rejection(tx);
    if (rejection != null) {
      return rejection;
    }
    settle(tx);
    return after == null ? null : after.rejection(tx);
  }

  /** Makes sure of the value, which a condition may ask for before this node's turn. */
  void runEarly(ActiveTransaction tx) {
    if (done) {
      return;
    }
    if (started || !canRunEarly()) {
      throw new IllegalArgumentException(
          "require() is tested before its operation runs, so its operand cannot depend on"
              + " that operation, or on a later one that writes or has a condition");
    }
    started = true;
    for (int index = 0; index < sources(); index++) {
      source(index).runEarly(tx);
    }
    settle(tx);
  }

  /** Works the value out from those that the sources have now. */
  @SuppressWarnings("NullAway") // The kind says which parts there are. Operands may be null.
  void compute(RowView tx) {
    value =
        switch (kind) {
          case CONSTANT -> argument;
          case MAP -> ((Function<Object, ?>) argument).apply(left.value);
          case WITH -> ((BiFunction<Object, Object, ?>) argument).apply(left.value, right.value);
          case ALL -> valuesOf(all());
          case READ -> tx.get(table, key);
          case FIND -> tx.find(table, key);
          case WRITE -> put(tx, argument);
          case WRITE_FROM -> put(tx, left.value);
          case MODIFY -> put(tx, ((UnaryOperator<Object>) argument).apply(tx.get(table, key)));
          case MODIFY_WITH ->
              put(
                  tx,
                  ((BiFunction<Object, Object, ?>) argument).apply(tx.get(table, key), left.value));
          case DELETE -> {
            boolean existed = tx.find(table, key).isPresent();
            tx.delete(table, key);
            yield existed;
          }
        };
  }

  private void settle(ActiveTransaction tx) {
    if (guess == null || !guess.keepIfRight(this, tx)) {
      compute(tx);
    }
    done = true;
  }

  @SuppressWarnings("NullAway") // A null key or value is for the transaction to refuse.
  private Object put(RowView tx, Object written) {
    tx.put(table, key, written);
    return written;
  }

  private OperationNode<?>[] all() {
    return (OperationNode<?>[]) requireNonNull(argument);
  }

  private static List<@Nullable Object> valuesOf(OperationNode<?>[] sources) {
    List<@Nullable Object> values = new ArrayList<>(sources.length);
    for (OperationNode<?> source : sources) {
      values.add(source.value);
    }
    return values;
  }
}
