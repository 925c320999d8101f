package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Backlog;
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
 * All pending timers, as rows of hidden tables on shard 0. No transaction declares those tables:
 * what each has done to them is applied between waves, in the serial order, so timers add no
 * conflict.
 */
final class Timers {
  // The names of the counters.
  private static final String NEXT_NUMBER = "next number";
  private static final String LATEST = "latest";
  private static final String PENDING = "pending/";

  private final Definition definition;
  private final DirectAccess counters;
  private final List<TimerQueue> queues = new ArrayList<>();
  private final Map<Integer, OfFunction> byFunction = new TreeMap<>();
  private final Map<Integer, TimerQueue> byExpiringTable = new HashMap<>();
  private long nextNumber;

  private static final class OfFunction {
    final TimerQueue queue;
    final DirectAccess names;
    long pending;

    OfFunction(TimerQueue queue, DirectAccess names) {
      this.queue = queue;
      this.names = names;
    }
  }

  Timers(Definition definition, Flows flows, Catalog catalog, TableStore[] tables) {
    this.definition = definition;
    List<String> names = definition.tableNames();
    IntFunction<DirectAccess> access = table -> new DirectAccess(catalog.get(table), tables[table]);
    counters = access.apply(names.indexOf(HiddenTables.TIMER_COUNTERS.name()));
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
        byFunction.put(
            index,
            new OfFunction(
                queue, access.apply(names.indexOf(HiddenTables.timerNames(function).name()))));
      }
    }
  }

  /** Reads the counters, once the tables are restored. */
  void open(Backlog backlog) throws Exception {
    nextNumber = counter(NEXT_NUMBER, 0);
    backlog.noteTime(counter(LATEST, Long.MIN_VALUE));
    for (OfFunction timers : byFunction.values()) {
      timers.pending = timers.queue.first() == null ? 0 : counter(PENDING + nameOf(timers), 0);
    }
  }

  /** Writes the counters, and returns the functions that have pending timers. */
  List<String> save(Backlog backlog) throws Exception {
    counters.put(RowKey.withBody(NEXT_NUMBER), nextNumber);
    counters.put(RowKey.withBody(LATEST), backlog.latest());
    for (OfFunction timers : byFunction.values()) {
      counters.put(RowKey.withBody(PENDING + nameOf(timers)), timers.pending);
    }
    return byFunction.values().stream()
        .filter(timers -> timers.pending > 0)
        .map(this::nameOf)
        .toList();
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
      cancel(of(timer.queue().function), timer.name());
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
      cancel(of(timer.function()), timer.name());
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
    queues.forEach(TimerQueue::forget);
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
      cancel(timers, name);
      timers.names.put(RowKey.withBody(name), place);
    }
    timers.queue.set(
        timers.queue.keyOf(place),
        Tuple2.of(name, timer.event()),
        timer.bytes() + (name == null ? 0 : name.length()));
    timers.pending++;
  }

  private static void cancel(OfFunction timers, String name) throws Exception {
    Object place = timers.names.get(RowKey.withBody(name));
    if (place != null) {
      timers.names.remove(RowKey.withBody(name));
      timers.queue.set(timers.queue.keyOf(place), null, 0);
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
    return counters.get(RowKey.withBody(name)) instanceof Long stored ? stored : otherwise;
  }
}
