package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.DirectAccess;
import io.flinktsp.internal.store.HiddenTables;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.txn.TimerChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * All pending timers, as rows of hidden tables. Those of a partitioned function are in their
 * partitions, and the <i>shared</i> ones on shard 0. No transaction declares those tables: what
 * each has done to them is applied between waves, in the serial order, so timers add no conflict.
 */
final class Timers {
  // The names of the counters.
  private static final String NEXT_NUMBER = "next number";
  private static final String LATEST = "latest";
  private static final String PENDING = "pending/";

  private final Definition definition;

  /** Null unless there are shared timers. */
  private final @Nullable DirectAccess counters;

  private final List<TimerQueue> queues = new ArrayList<>();
  private final Map<Integer, OfFunction> byFunction = new TreeMap<>();
  private final Map<Integer, TimerQueue> byExpiringTable = new HashMap<>();
  private long nextNumber;
  private boolean keepsShared;

  private static final class OfFunction {
    final TimerQueue queue;
    final DirectAccess names;
    final BoundTable nameTable;
    long pending;

    OfFunction(TimerQueue queue, BoundTable nameTable, DirectAccess names) {
      this.queue = queue;
      this.nameTable = nameTable;
      this.names = names;
    }

    RowKey keyOf(@Nullable Object partition, String name) {
      return nameTable.rowKeyOf(HiddenTables.keyIn(partition, name));
    }
  }

  Timers(Definition definition, Flows flows, Catalog catalog, TableStore[] tables) {
    this.definition = definition;
    List<String> names = definition.tableNames();
    IntFunction<DirectAccess> access = table -> new DirectAccess(catalog.get(table), tables[table]);
    counters =
        flows.hasSharedTimers()
            ? access.apply(names.indexOf(HiddenTables.TIMER_COUNTERS.name()))
            : null;
    for (int index = 0; index < definition.functions().size(); index++) {
      TransactionFunction<?, ?> function = definition.functions().get(index);
      int expiring = flows.expiringTableOf(index);
      int table =
          names.indexOf(
              expiring != Flows.NONE ? function.name() : HiddenTables.timers(function).name());
      if (table < 0) {
        continue;
      }
      // The deadlines that are set beyond the last event lie beyond their reach.
      long reach =
          expiring != Flows.NONE
              ? flows.expiryOf(expiring)
              : function.links().ownDelay() != null ? 0 : Flows.ENDLESS;
      TimerQueue queue =
          new TimerQueue(index, catalog.get(table), tables[table], Long.MIN_VALUE + index, reach);
      queues.add(queue);
      if (expiring != Flows.NONE) {
        byExpiringTable.put(expiring, queue);
      } else {
        int nameTable = names.indexOf(HiddenTables.timerNames(function).name());
        byFunction.put(
            index, new OfFunction(queue, catalog.get(nameTable), access.apply(nameTable)));
      }
    }
  }

  /**
   * Finds the timers, once the tables are restored.
   *
   * @param isFirst whether this is shard 0
   */
  void open(Backlog backlog, boolean isFirst) throws Exception {
    keepsShared = isFirst && counters != null;
    if (keepsShared) {
      forget();
      nextNumber = counter(NEXT_NUMBER, 0);
      backlog.noteTime(counter(LATEST, Long.MIN_VALUE));
    }
    for (OfFunction timers : byFunction.values()) {
      if (timers.queue.isPartitioned) {
        TimerQueue.Survey found = timers.queue.open();
        timers.pending = found.timers();
        nextNumber = Math.max(nextNumber, found.nextNumber());
      } else if (timers.queue.first() != null) {
        timers.pending = counter(PENDING + nameOf(timers), 0);
      }
    }
  }

  /**
   * Writes the counters, and returns the functions that have pending timers, as a header names
   * them.
   */
  List<String> save(Backlog backlog) throws Exception {
    List<String> waiting = new ArrayList<>();
    if (keepsShared) {
      setCounter(NEXT_NUMBER, nextNumber);
      setCounter(LATEST, backlog.latest());
    }
    for (OfFunction timers : byFunction.values()) {
      boolean isPartitioned = timers.queue.isPartitioned;
      if (keepsShared && !isPartitioned) {
        setCounter(PENDING + nameOf(timers), timers.pending);
      }
      if (timers.pending > 0) {
        waiting.add(
            isPartitioned
                ? HiddenTables.timers(definition.functions().get(timers.queue.function)).name()
                : nameOf(timers));
      }
    }
    return waiting;
  }

  /**
   * Returns how many timers are pending, deadlines apart. Another thread may ask, and get a stale
   * answer.
   */
  long pending() {
    return byFunction.values().stream().mapToLong(timers -> timers.pending).sum();
  }

  TimerQueue queueOf(int function) {
    return of(function).queue;
  }

  /** Returns the earliest timer that is the first in its queue and passes the test, or null. */
  TimerQueue.@Nullable Timer first(Predicate<TimerQueue.Timer> test) throws Exception {
    TimerQueue.Timer earliest = null;
    for (TimerQueue queue : queues) {
      TimerQueue.Timer first = queue.first();
      if (first != null && (earliest == null || first.precedes(earliest)) && test.test(first)) {
        earliest = first;
      }
    }
    return earliest;
  }

  void remove(TimerQueue.Timer timer) throws Exception {
    if (timer.name() != null) {
      cancel(of(timer.queue().function), timer.queue().partitionOf(timer), timer.name());
      return;
    }
    timer.queue().set(timer.key(), null, 0);
    if (!timer.isDeadline()) {
      of(timer.queue().function).pending--;
    }
  }

  /**
   * Makes a change, and returns the timestamp of the timer that this adds, or else the greatest
   * long.
   */
  long apply(TimerChange change) throws Exception {
    if (change instanceof TimerChange.Schedule timer) {
      add(timer);
      return timer.timestamp();
    }
    if (change instanceof TimerChange.Cancel timer) {
      cancel(of(timer.function()), timer.partition(), timer.name());
      return Long.MAX_VALUE;
    }
    TimerChange.MoveDeadline move = (TimerChange.MoveDeadline) change;
    TimerQueue queue = requireNonNull(byExpiringTable.get(move.table()));
    if (move.from() != null) {
      queue.set(move.from(), null, 0);
    }
    if (move.to() != null) {
      queue.set(move.to().key(), move.to().held(), move.to().bytes());
    }
    return move.deadline();
  }

  /** Call when deadlines have been written outside any transaction. */
  void forget() {
    queues.stream()
        .filter(queue -> !queue.isPartitioned)
        .forEach(queue -> queue.forget(KeyComponents.SINGLE_PARTITION));
  }

  /** Bounds the memory of timers that are removed while no wave runs. */
  void trim() throws Exception {
    for (TimerQueue queue : queues) {
      queue.trim();
    }
    for (OfFunction timers : byFunction.values()) {
      timers.names.trim();
    }
  }

  private void add(TimerChange.Schedule timer) throws Exception {
    OfFunction timers = of(timer.function());
    Tuple2<Long, Long> place = Tuple2.of(timer.timestamp(), nextNumber++);
    String name = timer.name();
    if (name != null) {
      cancel(timers, timer.partition(), name);
      timers.names.put(timers.keyOf(timer.partition(), name), place);
    }
    timers.queue.set(
        timers.queue.keyOf(timer.partition(), place),
        Tuple2.of(name, timer.event()),
        timer.bytes() + (name == null ? 0 : name.length()));
    timers.pending++;
  }

  private static void cancel(OfFunction timers, @Nullable Object partition, String name)
      throws Exception {
    RowKey key = timers.keyOf(partition, name);
    Object place = timers.names.get(key);
    if (place != null) {
      timers.names.remove(key);
      timers.queue.set(timers.queue.keyOf(partition, place), null, 0);
      timers.pending--;
    }
  }

  private OfFunction of(int function) {
    return requireNonNull(byFunction.get(function));
  }

  private String nameOf(OfFunction timers) {
    return definition.functions().get(timers.queue.function).name();
  }

  private long counter(String name, long otherwise) throws Exception {
    return requireNonNull(counters).get(RowKey.withBody(name)) instanceof Long stored
        ? stored
        : otherwise;
  }

  private void setCounter(String name, long value) throws Exception {
    requireNonNull(counters).put(RowKey.withBody(name), value);
  }
}
