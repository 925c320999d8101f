package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.RowChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A transaction in an operator whose {@link Flows} are not plain. It adds to a {@link RowAccess}
 * what such operators can do.
 */
@SuppressWarnings(
    "unchecked") // Tables, windows and functions are given values of their own types only.
final class FlowAccess implements Transaction, RowView {
  private static final int MAX_TRIGGER_DEPTH = 32;

  /** The calls that have yet to run in this transaction. */
  final Queue<Call> agenda = new PriorityQueue<>(2);

  // What starts if this transaction commits.
  final List<Call> triggered = new ArrayList<>(0);
  final List<Effects.Scheduled> scheduled = new ArrayList<>(0);

  private final Catalog catalog;
  private final RowAccess rows;
  private final WholeAccess wholes;
  private final IntSupplier callNumbers;
  private @Nullable Stage running;
  private int triggerDepth;

  FlowAccess(Catalog catalog, RowAccess rows, IntSupplier callNumbers) {
    this.catalog = catalog;
    this.rows = rows;
    this.callNumbers = callNumbers;
    wholes = new WholeAccess(catalog, rows);
  }

  /** Runs a stage's state access. An exception fails the transaction. */
  @Nullable Object run(Stage stage, Object event) throws InterruptedException {
    running = stage;
    try {
      return stage.steps.access(event, this, rows);
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      rows.fail(e);
      return null;
    }
  }

  /** Ends all access, checks the invariants, and returns the changes to unpartitioned tables. */
  List<RowChange> close() {
    List<RowChange> changes = wholes.finish();
    rows.close();
    return changes;
  }

  @Override
  public <K, V> V get(Table<K, V> table, K key) {
    return table.isUnpartitioned()
        ? (V) wholes.get(rows.indexOf(table), key)
        : rows.get(table, key);
  }

  @Override
  public <K, V> Optional<V> find(Table<K, V> table, K key) {
    return table.isUnpartitioned()
        ? Optional.ofNullable((V) wholes.find(rows.indexOf(table), key))
        : rows.find(table, key);
  }

  @Override
  public <K, V> void put(Table<K, V> table, K key, V value) {
    if (value == null) {
      int index = rows.indexOf(table);
      throw rows.misuse(
          catalog.get(index).describe(wholes.keyOf(index, key)),
          "was given null. Use delete to remove a row");
    }
    write(table, key, value);
  }

  @Override
  public <K> void delete(Table<K, ?> table, K key) {
    write(table, key, null);
  }

  @Override
  public <K, V> Stream<Map.Entry<K, V>> scan(Table<K, V> table) {
    return wholes.scan(scannable(table), null, null);
  }

  @Override
  public <K, V> Stream<Map.Entry<K, V>> scan(Table<K, V> table, K from, K to) {
    int index = scannable(table);
    return wholes.scan(index, wholes.boundOf(index, from), wholes.boundOf(index, to));
  }

  @Override
  public <T> void append(SlidingWindow<T> window, T tuple) {
    owned(window).append(given(tuple, "window", window), this, wholes);
  }

  @Override
  public <T> List<T> contents(SlidingWindow<T> window) {
    return (List<T>) owned(window).contents(this, wholes);
  }

  @Override
  public <E> void emit(TransactionFunction<E, ?> next, E event) {
    Stage.Edge edge = running().edgeTo(next);
    if (edge == null || edge.kind() == Stage.Edge.Kind.SCHEDULED) {
      throw rows.notTriggered(next);
    }
    Object copy = edge.target().steps.eventCopier.apply(given(event, "function", next));
    (edge.kind() == Stage.Edge.Kind.NESTED ? agenda : triggered)
        .add(new Call(edge.target(), copy, timestamp(), false, callNumbers.getAsInt()));
  }

  @Override
  public <E> void schedule(TransactionFunction<E, ?> followUp, E event, Duration delay) {
    Stage.Edge edge = running().edgeTo(followUp);
    if (edge == null || edge.kind() != Stage.Edge.Kind.SCHEDULED) {
      throw rows.notScheduled(followUp);
    }
    if (delay.compareTo(edge.leastDelay()) < 0) {
      throw rows.misuse(
          "function '" + followUp + "'",
          "was scheduled after %s, but its least delay is %s".formatted(delay, edge.leastDelay()));
    }
    Object copy = edge.target().steps.eventCopier.apply(given(event, "function", followUp));
    scheduled.add(
        new Effects.Scheduled(
            edge.target().steps.input, copy, Timestamps.plus(timestamp(), delay)));
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public <R> @Nullable R abort(String reason) {
    return rows.abort(reason);
  }

  @Override
  public long timestamp() {
    return rows.timestamp();
  }

  /**
   * Runs a trigger, unless the transaction has ended. What it throws fails that, even if caught.
   */
  void fire(Object source, Firing trigger) {
    if (!rows.isUndecided()) {
      return;
    }
    if (triggerDepth == MAX_TRIGGER_DEPTH) {
      throw rows.misuse(
          "trigger of '" + source + "'",
          "was fired by " + MAX_TRIGGER_DEPTH + " triggers in a row, which is the limit");
    }
    triggerDepth++;
    try {
      trigger.run();
    } catch (Exception e) {
      rows.fail(e);
      throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    } finally {
      triggerDepth--;
    }
  }

  private <K, V> void write(Table<K, V> table, K key, @Nullable V value) {
    if (table.triggers().isEmpty()) {
      store(table, key, value);
      return;
    }
    V before = find(table, key).orElse(null);
    store(table, key, value);
    if (before == null && value == null) {
      return;
    }
    // The operator's instance has the triggers that were opened.
    BoundTable bound = catalog.get(rows.indexOf(table));
    // One trigger may change the caller's object before the next one runs.
    Object after = value == null ? null : bound.copy(value);
    for (Table.Trigger<K, V> trigger : ((Table<K, V>) bound.table()).triggers()) {
      fire(
          table.name(),
          () ->
              trigger.onWrite(
                  key,
                  before == null ? null : (V) bound.copy(before),
                  after == null ? null : (V) bound.copy(after),
                  this));
    }
  }

  private <K, V> void store(Table<K, V> table, K key, @Nullable V value) {
    if (table.isUnpartitioned()) {
      wholes.write(rows.indexOf(table), key, value);
    } else if (value == null) {
      rows.delete(table, key);
    } else {
      rows.put(table, key, value);
    }
  }

  private int scannable(Table<?, ?> table) {
    if (!table.isUnpartitioned()) {
      throw rows.notScannable(table);
    }
    return rows.indexOf(table);
  }

  private WindowAccess owned(SlidingWindow<?> window) {
    WindowAccess access = running().window(window);
    if (access == null) {
      throw rows.notOwned(window);
    }
    return access;
  }

  private Object given(@Nullable Object value, String kind, Object receiver) {
    if (value == null) {
      throw rows.misuse(kind + " '" + receiver + "'", "was given null");
    }
    return value;
  }

  private Stage running() {
    rows.checkOpen();
    return requireNonNull(running);
  }

  /** A call of a user's trigger. */
  interface Firing {
    void run() throws Exception;
  }
}
