package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Index;
import io.flinktsp.api.Range;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.Version;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.Sums;
import java.time.Duration;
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

  // Most transactions have none of these.
  private @Nullable PartitionAccess partitions;
  private @Nullable DerivedWrites derived;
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

  /** Deletes a row that expires, which fires no trigger. */
  void expire(Routine routine, Table<?, ?> table, Object key) {
    running = routine;
    try {
      store(table, key, null);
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
    if (derived != null) {
      derived.finish(this::madeSequels);
    }
    return changes;
  }

  /** Takes what {@link #finish} has returned, and returns all changes to watched tables. */
  List<RowChange> commit(List<RowChange> inPartitions) {
    return Commit.apply(set, partitions, inPartitions);
  }

  /**
   * This and {@link #put} unbox before all else. The compiler keeps a box that is alive at any
   * check, however unlikely to fail.
   */
  @Override
  public <K, V> V get(Table<K, V> table, K key) {
    return (V) (key instanceof Long number ? getByNumber(number, table) : getByObject(table, key));
  }

  @Override
  public <K, V> Optional<V> find(Table<K, V> table, K key) {
    checkOpen();
    checkTotalIsKnown(table, key);
    return Optional.ofNullable(
        (V)
            (table.isOrdered()
                ? partitions().find(set.indexOf(table), key)
                : rows.find(table, key)));
  }

  @Override
  public <K, V> void put(Table<K, V> table, K key, V value) {
    if (value instanceof Long number) {
      putNumber(number, table, key);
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
  public <K, V> void add(Table<K, V> counters, K key, V amount) {
    checkOpen();
    if (!counters.isCounter()) {
      throw set.decision.misuse(
          "table '" + counters.name() + "'", "was added to, but lacks asCounter()");
    }
    rows.add(rows.locate(counters, key), checkAmount(counters, key, amount));
  }

  @Override
  public <K, V> Range<K, V> range(Table<K, V> table, @Nullable Object... prefix) {
    checkOpen();
    return RangeRead.withPrefix(this, set.indexOf(table), KeyComponents.given(prefix));
  }

  @Override
  public <K, V> Range<K, V> rangeBy(Table<K, V> table, Index<V> index, @Nullable Object... prefix) {
    checkOpen();
    return RangeRead.byIndex(this, table, index, KeyComponents.given(prefix));
  }

  @Override
  public <K, V> Optional<V> findAsOf(Table<K, V> table, K key, long asOf) {
    checkOpen();
    return Optional.ofNullable((V) new HistoryRead(this, table, key).valueAt(asOf));
  }

  @Override
  public <K, V> Stream<Version<V>> versions(Table<K, V> table, K key, long from, long to) {
    checkOpen();
    return new HistoryRead(this, table, key)
        .versions(from, to)
        .map(version -> (Version<V>) version);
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
    WindowAccess access = owned(window);
    if (tuple == null) {
      throw set.decision.misuse("window '" + window + "'", "was given null");
    }
    access.append(tuple, this);
  }

  @Override
  public <T> List<T> contents(SlidingWindow<T> window) {
    return (List<T>) owned(window).contents(this);
  }

  @Override
  public <E> void emit(TransactionFunction<E, ?> next, E event) {
    madeSequels().emit(running(), next, event);
  }

  @Override
  public <E> void schedule(TransactionFunction<E, ?> followUp, E event, Duration delay) {
    madeSequels().schedule(running(), followUp, null, event, delay);
  }

  @Override
  public <E> void schedule(
      TransactionFunction<E, ?> followUp, String name, E event, Duration delay) {
    madeSequels()
        .schedule(running(), followUp, madeSequels().checkName(followUp, name), event, delay);
  }

  @Override
  public void cancel(TransactionFunction<?, ?> followUp, String name) {
    madeSequels().cancel(running(), followUp, madeSequels().checkName(followUp, name));
  }

  @Override
  public <E> TransactionFunction<E, ?> self() {
    return (TransactionFunction<E, ?>) running().function;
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

  /** Returns the member that has a row, or throws as a read of it would. */
  int memberOf(Table<?, ?> table, @Nullable Object key) {
    int index = set.indexOf(table);
    return table.isOrdered()
        ? partitions()
            .memberOfRow(index, set.catalog.get(index).encode(set.checkKey(index, key)), false)
        : rows.locate(table, key);
  }

  DerivedWrites derived() {
    if (derived == null) {
      derived = new DerivedWrites(set, partitions());
    }
    return derived;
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

  private Object getByNumber(long key, Table<?, ?> table) {
    checkOpen();
    return table.isOrdered() || table.isCounter()
        ? getOther(table, key)
        : rows.get(rows.locateNumber(key, table));
  }

  private Object getByObject(Table<?, ?> table, Object key) {
    checkOpen();
    return table.isOrdered() || table.isCounter()
        ? getOther(table, key)
        : rows.get(rows.locate(table, key));
  }

  private void checkTotalIsKnown(Table<?, ?> table, @Nullable Object key) {
    if (table.isCounter() && !set.mayWrite(rows.locate(table, key))) {
      throw set.decision.misuse(
          set.catalog.get(set.indexOf(table)).describeKey(key),
          "was read or written, but pre-process declared it for adding");
    }
  }

  private Object checkAmount(Table<?, ?> counters, Object key, @Nullable Object amount) {
    String fault = amount == null ? "was given null" : Sums.faultOf(amount);
    if (fault != null) {
      throw set.decision.misuse(set.catalog.get(set.indexOf(counters)).describeKey(key), fault);
    }
    return requireNonNull(amount);
  }

  private Object getOther(Table<?, ?> table, Object key) {
    if (table.isCounter()) {
      checkTotalIsKnown(table, key);
      return rows.get(rows.locate(table, key));
    }
    int index = set.indexOf(table);
    BoundTable bound = set.catalog.get(index);
    Object value = partitions().find(index, key);
    return value != null ? value : bound.copy(bound.defaultFor(key));
  }

  private void putNumber(long value, Table<?, ?> table, Object key) {
    if (key instanceof Long number) {
      putNumbers(number, value, table);
    } else if (takesNumbers(table)) {
      rows.putNumber(rows.locate(table, key), value);
    } else {
      write((Table<Object, Object>) table, key, value);
    }
  }

  private void putNumbers(long key, long value, Table<?, ?> table) {
    if (takesNumbers(table)) {
      rows.putNumber(rows.locateNumber(key, table), value);
    } else {
      write((Table<Object, Object>) table, key, value);
    }
  }

  private boolean takesNumbers(Table<?, ?> table) {
    checkOpen();
    return !table.isOrdered() && !table.reactsToWrites();
  }

  private <K, V> void putObject(Table<K, V> table, K key, @Nullable V value) {
    checkOpen();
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
    checkTotalIsKnown(table, key);
    if (table.isCounter() && value != null) {
      checkAmount(table, key, value);
    }
    int member =
        table.isOrdered()
            ? partitions().write(set.indexOf(table), key, value)
            : rows.write(table, key, value);
    if (table.reactsToWrites() && set.catalog.derivedFrom(set.tableIndex(member)) != null) {
      try {
        derived().follow(member, key);
      } catch (RuntimeException e) {
        throw set.decision.fail(e);
      }
    }
  }

  private Sequels madeSequels() {
    if (sequels == null) {
      sequels = new Sequels(set);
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

  private Routine running() {
    checkOpen();
    return requireNonNull(running);
  }

  /** A call of a user's trigger. */
  interface Firing {
    void run() throws Exception;
  }
}
