package io.flinktsp.internal.shard;

import io.flinktsp.internal.definition.ExpiryEvent;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.key.DerivedKey;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.DirectAccess;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.TableStore;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * One hidden table of pending timers, in their order: those of a function, or the deadlines of a
 * table's rows.
 */
final class TimerQueue {
  /** The function that runs. */
  final int function;

  private final BoundTable table;

  private final DirectAccess rows;

  /** For deadlines, their place among the timers of a timestamp. */
  private final long rank;

  /** How far beyond the last event these timers fire at the end of time. */
  private final long reach;

  private @Nullable Timer first;
  private boolean knowsFirst;

  /**
   * A pending timer. Nobody may change its event.
   *
   * @param rank its place among those of its timestamp
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Timer(
      TimerQueue queue,
      byte[] key,
      long timestamp,
      long rank,
      @Nullable String name,
      Object event) {
    boolean precedes(Timer other) {
      return timestamp != other.timestamp ? timestamp < other.timestamp : rank < other.rank;
    }

    boolean isDeadline() {
      return rank < 0;
    }
  }

  TimerQueue(int function, BoundTable table, TableStore store, long rank, long reach) {
    this.function = function;
    this.table = table;

    this.rank = rank;
    this.reach = reach;
    rows = new DirectAccess(table, store);
  }

  /** Tells whether these timers could lead to more of them for ever. */
  boolean isCyclic() {
    return reach != Flows.ENDLESS;
  }

  /**
   * Tells whether a timer with the timestamp fires once the backlog's frontier has reached that.
   */
  boolean fires(long timestamp, Backlog backlog) {
    return !isCyclic()
        || backlog.frontier() < Long.MAX_VALUE
        || (timestamp < Long.MAX_VALUE && timestamp <= Timestamps.plus(backlog.latest(), reach));
  }

  @Nullable Timer first() throws Exception {
    if (!knowsFirst) {
      RowCursor all = rows.partition(KeyComponents.SINGLE_PARTITION).cursor(KeyRange.ALL, false);
      first = all.next() ? timerOf(all.key(), all.value()) : null;
      knowsFirst = true;
    }
    return first;
  }

  byte[] keyOf(Object place) {
    return table.encode(place);
  }

  /** Sets an entry, or with null removes it. */
  void set(byte[] key, @Nullable Object held, int bytes) throws Exception {
    rows.set(key, held, bytes);
    knowsFirst = knowsFirst && first != null && KeyRange.compare(key, first.key) > 0;
  }

  /** Call when the table has been written in some other way. */
  void forget() {
    knowsFirst = false;
  }

  void trim() throws Exception {
    rows.trim();
  }

  private Timer timerOf(byte[] key, Object held) {
    Object place = table.decode(key);
    if (place instanceof DerivedKey deadline) {
      return new Timer(this, key, (Long) deadline.part(), rank, null, new ExpiryEvent(key, held));
    }
    Tuple2<?, ?> numbers = (Tuple2<?, ?>) place;
    Tuple2<?, ?> timer = (Tuple2<?, ?>) held;
    return new Timer(this, key, (Long) numbers.f0, (Long) numbers.f1, (String) timer.f0, timer.f1);
  }
}
