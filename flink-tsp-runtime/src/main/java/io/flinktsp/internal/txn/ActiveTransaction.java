package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Range;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.RowChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a function is given of its transaction, and what it starts there. The rows themselves are
 * behind {@link RowAccess} and {@link PartitionAccess}.
 */
@SuppressWarnings(
    "unchecked") // Tables, windows and functions are given values of their own types only.
final class ActiveTransaction implements Transaction, RowView {
  private static final int MAX_TRIGGER_DEPTH = 32;

  private final AccessSet set;
  private final RowAccess rows;
  private final long timestamp;

  // Most transactions have neither.
  private @Nullable PartitionAccess partitions;
  private @Nullable Sequels sequels;

  /** Null once the transaction has ended. */
  private @Nullable Routine running;

  private int triggerDepth;

  ActiveTransaction(AccessSet set, RowAccess rows) {
    this.set = set;
    this.rows = rows;
    timestamp = set.timestamp();
  }

  /** Runs a call's state access, and returns its result. An exception fails the transaction. */
  @Nullable Object run(Routine routine, Object event, @Nullable OperationList listed)
      throws InterruptedException {
    running = routine;
    try {
      return routine.steps.access(event, listed, this);
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      set.decision.fail(e);
      return null;
    } finally {
      running = null;
    }
  }

  /** Checks what was written, and returns the changes to ordered tables. */
  List<RowChange> finish() {
    List<RowChange> changes = partitions == null ? List.of() : partitions.finish();
    if (set.catalog.hasChecks()) {
      rows.checkWrites();
    }
    return changes;
  }

  /** Takes what {@link #finish} has returned, and returns all changes to watched tables. */
  List<RowChange> commit(List<RowChange> inPartitions) {
    return Commit.apply(set, partitions, inPartitions);
  }

  @Override
  public <K, V> V get(Table<K, V> table, K key) {
    checkOpen();
    return (V) (table.isOrdered() ? getInPartition(table, key) : rows.get(table, key));
  }

  @Override
  public <K, V> Optional<V> find(Table<K, V> table, K key) {
    checkOpen();
    return Optional.ofNullable(
        (V)
            (table.isOrdered()
                ? partitions().find(set.indexOf(table), key)
                : rows.find(table, key)));
  }

  @Override
  public <K, V> void put(Table<K, V> table, K key, V value) {
    checkOpen();
    if (value instanceof Long number && !table.isOrdered() && table.triggers().isEmpty()) {
      rows.putNumber(number, table, key);
    } else {
      putObject(table, key, value);
    }
  }

  @Override
  public <K> void delete(Table<K, ?> table, K key) {
    checkOpen();
    write(table, key, null);
  }

  @Override
  public <K, V> Range<K, V> range(Table<K, V> table, @Nullable Object... prefix) {
    checkOpen();
    return RangeRead.withPrefix(this, set.indexOf(table), KeyComponents.given(prefix));
  }

  @Override
  public <K, V> Stream<Map.Entry<K, V>> scan(Table<K, V> table) {
    return range(table).stream();
  }

  @Override
  public <K, V> Stream<Map.Entry<K, V>> scan(Table<K, V> table, K from, K to) {
    checkOpen();
    int index = set.indexOf(table);
    return RangeRead.<K, V>between(this, index, set.checkKey(index, from), set.checkKey(index, to))
        .stream();
  }

  @Override
  public <T> void append(SlidingWindow<T> window, T tuple) {
    owned(window).append(given(tuple, "window", window), this);
  }

  @Override
  public <T> List<T> contents(SlidingWindow<T> window) {
    return (List<T>) owned(window).contents(this);
  }

  @Override
  public <E> void emit(TransactionFunction<E, ?> next, E event) {
    Routine.Edge edge = running().edgeTo(next);
    if (edge == null || edge.kind() == Routine.Edge.Kind.SCHEDULED) {
      throw set.decision.misuse(
          "function '" + next + "'",
          "was sent an event by one that lacks triggers() or nests() for it");
    }
    Object copy = edge.target().steps.eventCopier.apply(given(event, "function", next));
    (edge.kind() == Routine.Edge.Kind.NESTED ? madeSequels().nested : madeSequels().triggered)
        .add(new Call(edge.target(), copy, timestamp(), false));
  }

  @Override
  public <E> void schedule(TransactionFunction<E, ?> followUp, E event, Duration delay) {
    Routine.Edge edge = running().edgeTo(followUp);
    if (edge == null || edge.kind() != Routine.Edge.Kind.SCHEDULED) {
      throw set.decision.misuse(
          "function '" + followUp + "'", "was scheduled by one that lacks schedules() for it");
    }
    if (delay.compareTo(edge.leastDelay()) < 0) {
      throw set.decision.misuse(
          "function '" + followUp + "'",
          "was scheduled after %s, but its least delay is %s".formatted(delay, edge.leastDelay()));
    }
    Object copy = edge.target().steps.eventCopier.apply(given(event, "function", followUp));
    madeSequels()
        .scheduled
        .add(
            new Effects.Scheduled(
                edge.target().steps.input, copy, Timestamps.plus(timestamp(), delay)));
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public <R> @Nullable R abort(String reason) {
    checkOpen();
    set.decision.reject(requireNonNull(reason, "The reason for an abort must not be null"));
    return null;
  }

  @Override
  public long timestamp() {
    return timestamp;
  }

  /**
   * Runs a trigger, unless the transaction has ended. What it throws fails that, even if caught.
   */
  void fire(Object source, Firing trigger) {
    if (!set.decision.isOpen()) {
      return;
    }
    if (triggerDepth == MAX_TRIGGER_DEPTH) {
      throw set.decision.misuse(
          "trigger of '" + source + "'",
          "was fired by " + MAX_TRIGGER_DEPTH + " triggers in a row, which is the limit");
    }
    triggerDepth++;
    try {
      trigger.run();
    } catch (Exception e) {
      set.decision.fail(e);
      throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    } finally {
      triggerDepth--;
    }
  }

  AccessSet set() {
    return set;
  }

  RowAccess rows() {
    return rows;
  }

  PartitionAccess partitions() {
    checkOpen();
    if (partitions == null) {
      partitions = new PartitionAccess(set);
    }
    return partitions;
  }

  /** Returns what the transaction has started, or null if that is nothing. */
  @Nullable Sequels sequels() {
    return sequels;
  }

  /** The access set goes on to serve other transactions, so each use has to pass here. */
  void checkOpen() {
    if (running == null) {
      throw new IllegalStateException("A Transaction was used after its procedure had returned");
    }
  }

  private Object getInPartition(Table<?, ?> table, Object key) {
    int index = set.indexOf(table);
    BoundTable bound = set.catalog.get(index);
    Object value = partitions().find(index, key);
    return value != null ? value : bound.copy(bound.defaultFor(key));
  }

  private <K, V> void putObject(Table<K, V> table, K key, @Nullable V value) {
    if (value == null) {
      int index = set.indexOf(table);
      throw set.decision.misuse(
          set.catalog.get(index).describeKey(set.checkKey(index, key)),
          "was given null. Use delete to remove a row");
    }
    write(table, key, value);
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
    BoundTable bound = set.catalog.get(set.indexOf(table));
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

  private void store(Table<?, ?> table, Object key, @Nullable Object value) {
    if (table.isOrdered()) {
      partitions().write(set.indexOf(table), key, value);
    } else {
      rows.write(table, key, value);
    }
  }

  private Sequels madeSequels() {
    if (sequels == null) {
      sequels = new Sequels();
    }
    return sequels;
  }

  private WindowAccess owned(SlidingWindow<?> window) {
    WindowAccess access = running().window(window);
    if (access == null) {
      throw set.decision.misuse(
          "window '" + window + "'", "was used by a function that lacks owns() for it");
    }
    return access;
  }

  private Object given(@Nullable Object value, String kind, Object receiver) {
    if (value == null) {
      throw set.decision.misuse(kind + " '" + receiver + "'", "was given null");
    }
    return value;
  }

  private Routine running() {
    checkOpen();
    return requireNonNull(running);
  }

  /** A call of a user's trigger. */
  interface Firing {
    void run() throws Exception;
  }

  /** The calls that have yet to run in a transaction, and what starts if it commits. */
  static final class Sequels {
    final Agenda nested = new Agenda();
    final Agenda triggered = new Agenda();
    final List<Effects.Scheduled> scheduled = new ArrayList<>(1);
  }
}
