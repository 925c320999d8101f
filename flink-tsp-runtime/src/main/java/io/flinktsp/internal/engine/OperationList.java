package io.flinktsp.internal.engine;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Operand;
import io.flinktsp.api.Operation;
import io.flinktsp.api.OperationPlan;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The operations of one transaction. They are first listed, then run in that order. */
final class OperationList implements Operations {
  private final Transaction tx;
  private @Nullable Node<?> first;
  private @Nullable Node<?> last;

  private boolean running;

  private OperationList(Transaction tx) {
    this.tx = tx;
  }

  /** Makes a plan into a procedure, so that one engine serves both styles. */
  static <IN, R> Procedure<IN, R> asProcedure(OperationPlan<IN, R> plan) {
    return (event, tx) -> {
      OperationList list = new OperationList(tx);
      return list.run(list.own(plan.plan(event, list)));
    };
  }

  @Override
  public <K, V> Operation<V> read(Table<K, V> table, K key) {
    return add(() -> tx.get(table, key));
  }

  @Override
  public <K, V> Operation<Optional<V>> find(Table<K, V> table, K key) {
    return add(() -> tx.find(table, key));
  }

  @Override
  public <K, V> Operation<V> write(Table<K, V> table, K key, V value) {
    return addWrite(() -> put(table, key, value));
  }

  @Override
  public <K, V> Operation<V> writeFrom(Table<K, V> table, K key, Operand<V> value) {
    Node<V> source = own(value);
    return addWrite(() -> put(table, key, source.value()));
  }

  @Override
  public <K, V> Operation<V> modify(Table<K, V> table, K key, UnaryOperator<V> function) {
    return addWrite(() -> put(table, key, function.apply(tx.get(table, key))));
  }

  @Override
  public <K, V, A> Operation<V> modify(
      Table<K, V> table, K key, Operand<A> other, BiFunction<V, A, V> function) {
    Node<A> source = own(other);
    return addWrite(() -> put(table, key, function.apply(tx.get(table, key), source.value())));
  }

  @Override
  public <K> Operation<Boolean> delete(Table<K, ?> table, K key) {
    return addWrite(
        () -> {
          boolean existed = tx.find(table, key).isPresent();
          tx.delete(table, key);
          return existed;
        });
  }

  @Override
  public <V> Operand<V> constant(V value) {
    return add(() -> value);
  }

  @Override
  public <V> Operand<List<V>> all(List<? extends Operand<V>> operands) {
    List<Node<V>> sources = new ArrayList<>(operands.size());
    for (Operand<V> operand : operands) {
      sources.add(own(operand));
    }
    return add(
        () -> {
          List<V> values = new ArrayList<>(sources.size());
          for (Node<V> source : sources) {
            values.add(source.value());
          }
          return values;
        });
  }

  private <R> @Nullable R run(Node<R> result) {
    running = true;
    for (Node<?> node = first; node != null; node = node.next) {
      String rejection = node.run();
      if (rejection != null) {
        return tx.abort(rejection);
      }
    }
    return result.value;
  }

  private <K, V> V put(Table<K, V> table, K key, V value) {
    tx.put(table, key, value);
    return value;
  }

  private <V> Node<V> addWrite(Supplier<V> action) {
    Node<V> node = add(action);
    node.writes = true;
    return node;
  }

  private <V> Node<V> add(Supplier<V> action) {
    checkListing();
    Node<V> node = new Node<>(action);
    if (last == null) {
      first = node;
    } else {
      last.next = node;
    }
    last = node;
    return node;
  }

  private <V> Node<V> own(Operand<V> operand) {
    if (operand instanceof Node<V> node && node.list() == this) {
      return node;
    }
    throw new IllegalArgumentException(
        "An operand must come from this event's Operations, but got " + operand);
  }

  private void checkListing() {
    if (running) {
      throw new IllegalStateException("Operations can be listed only while plan() runs");
    }
  }

  /** A condition, after those that were added before it. */
  private record Condition<A>(
      @Nullable Condition<?> earlier, Node<A> subject, Predicate<A> test, String reason) {
    @Nullable String rejection() {
      String rejection = earlier == null ? null : earlier.rejection();
      return rejection != null || test.test(subject.value()) ? rejection : reason;
    }
  }

  private final class Node<V> implements Operation<V> {

    private final Supplier<V> action;
    private @Nullable Condition<?> before;
    private @Nullable Condition<?> after;
    private @Nullable Node<?> next;
    private boolean writes;
    private boolean started;
    private boolean done;

    @SuppressWarnings("NullAway.Init") // Read only once done.
    private V value;

    Node(Supplier<V> action) {

      this.action = action;
    }

    @Override
    public <T> Operand<T> map(Function<V, T> function) {
      return add(() -> function.apply(value()));
    }

    @Override
    public <A, T> Operand<T> with(Operand<A> other, BiFunction<V, A, T> function) {
      Node<A> source = own(other);
      return add(() -> function.apply(value(), source.value()));
    }

    @Override
    public <A> Operation<V> require(Operand<A> other, Predicate<A> condition, String reason) {
      checkListing();

      before = new Condition<>(before, own(other), condition, requireNonNull(reason, "reason"));
      return this;
    }

    @Override
    public Operation<V> ensure(Predicate<V> condition, String reason) {
      checkListing();
      after = new Condition<>(after, this, condition, requireNonNull(reason, "reason"));
      return this;
    }

    OperationList list() {
      return OperationList.this;
    }

    /** Returns the value, which a condition may ask for before this node's turn. */
    V value() {
      if (!done) {
        if (started || writes || before != null || after != null) {
          throw new IllegalArgumentException(
              "require() is tested before its operation runs, so its operand cannot depend on"
                  + " that operation, or on a later one that writes or has a condition");
        }
        run();
      }
      return value;
    }

    /** Returns the reason of the first condition that is false, if any is. */
    @Nullable String run() {
      if (done) {
        return null;
      }
      started = true;
      String rejection = before == null ? null : before.rejection();
      if (rejection != null) {
        return rejection;
      }
      value = action.get();
      done = true;
      return after == null ? null : after.rejection();
    }
  }
}
