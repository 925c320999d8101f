package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.ExpiryEvent;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.key.DerivedKey;
import io.flinktsp.internal.key.DerivedKeyType;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.DirectAccess;
import io.flinktsp.internal.store.HiddenTables;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.TableStore;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * One hidden table of pending timers, in their order: those of a function, or the deadlines of a
 * table's rows. Each of its partitions is sorted, and the place of each one's first timer is on the
 * heap.
 */
final class TimerQueue {
  private static final Comparator<Head> ORDER =
      Comparator.comparingLong(Head::timestamp)
          .thenComparingLong(head -> head.partition.code())
          .thenComparingLong(Head::rank)
          .thenComparing(Head::key, KeyRange::compare);

  /** The function that runs. */
  final int function;

  final boolean isPartitioned;
  private final BoundTable table;
  private final TableStore store;
  private final DirectAccess rows;

  /** For deadlines, their place among the timers of a timestamp. */
  private final long rank;

  /** How far beyond the last event these timers fire at the end of time. */
  private final long reach;

  private final NavigableSet<Head> heads = new TreeSet<>(ORDER);
  private final Map<RowKey, Head> headsByPartition = new HashMap<>();

  /** The partitions whose first timers have to be looked up. They have no head meanwhile. */
  private final Set<RowKey> stale = new LinkedHashSet<>();

  private @Nullable Timer first;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Head(RowKey partition, byte[] key, long timestamp, long rank) {}

  /**
   * A pending timer. Nobody may change its event.
   *
   * @param rank its place among those of its timestamp and partition
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Timer(
      TimerQueue queue,
      RowKey partition,
      byte[] key,
      long timestamp,
      long rank,
      @Nullable String name,
      Object event) {
    boolean precedes(Timer other) {
      if (timestamp != other.timestamp) {
        return timestamp < other.timestamp;
      }
      if (queue.isPartitioned != other.queue.isPartitioned) {
        return other.queue.isPartitioned;
      }
      return partition.code() != other.partition.code()
          ? partition.code() < other.partition.code()
          : rank < other.rank;
    }

    boolean isDeadline() {
      return rank < 0;
    }
  }

  /** How many timers a queue has, and a number above all of theirs. */
  record Survey(long timers, long nextNumber) {}

  TimerQueue(int function, BoundTable table, TableStore store, long rank, long reach) {
    this.function = function;
    this.table = table;
    this.store = store;
    this.rank = rank;
    this.reach = reach;
    isPartitioned = DerivedKeyType.isPartitionedByRow(table.table());
    rows = new DirectAccess(table, store);
  }

  /** Finds the restored timers of a queue with partitions, by a look at each. */
  Survey open() throws Exception {
    long[] counts = new long[2];
    store.scan(
        (partition, held) -> {
          for (RowCursor all = ((OrderedRows) held).cursor(KeyRange.ALL, false);
              all.next();
              counts[0]++) {
            Head head = headOf(partition, all.key());
            counts[1] = Math.max(counts[1], head.rank + 1);
            if (headsByPartition.putIfAbsent(partition, head) == null) {
              heads.add(head);
            }
          }
          return true;
        });
    return new Survey(counts[0], counts[1]);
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
    for (RowKey partition : stale) {
      RowCursor all = rows.partition(partition).cursor(KeyRange.ALL, false);
      if (all.next()) {
        Head head = headOf(partition, all.key());
        headsByPartition.put(partition, head);
        heads.add(head);
      }
    }
    if (!stale.isEmpty()) {
      stale.clear();
    }
    if (heads.isEmpty()) {
      return null;
    }
    Head head = heads.first();
    if (first == null || first.key != head.key) {
      first = timerOf(head, requireNonNull(rows.partition(head.partition).get(head.key)));
    }
    return first;
  }

  byte[] keyOf(@Nullable Object partition, Object place) {
    return table.encode(HiddenTables.keyIn(partition, place));
  }

  RowKey slotKeyOf(@Nullable Object partition) {
    return partition == null
        ? KeyComponents.SINGLE_PARTITION
        : table.components().partitionOfKey(keyOf(partition, Tuple2.of(0L, 0L)));
  }

  /** Returns what names a timer's partition to the user, or null if it belongs to none. */
  @Nullable Object partitionOf(Timer timer) {
    return isPartitioned ? ((DerivedKey) table.decode(timer.key)).row() : null;
  }

  /** Sets an entry, or with null removes it. */
  void set(byte[] key, @Nullable Object held, int bytes) throws Exception {
    rows.set(key, held, bytes);
    RowKey partition = table.components().partitionOfKey(key);
    Head head = headsByPartition.get(partition);
    if (head == null || KeyRange.compare(key, head.key) <= 0) {
      forget(partition);
    }
  }

  /** Call when a partition has been written in some other way. */
  void forget(RowKey partition) {
    Head head = headsByPartition.remove(partition);
    if (head != null) {
      heads.remove(head);
    }
    stale.add(partition);
  }

  void trim() throws Exception {
    rows.trim();
  }

  private Head headOf(RowKey partition, byte[] key) {
    Object place = HiddenTables.withoutPartition(table.decode(key));
    return place instanceof Tuple2<?, ?> numbers
        ? new Head(partition, key.clone(), (Long) numbers.f0, (Long) numbers.f1)
        : new Head(partition, key.clone(), (Long) place, rank);
  }

  private Timer timerOf(Head head, Object held) {
    if (head.rank < 0) {
      return new Timer(
          this,
          head.partition,
          head.key,
          head.timestamp,
          head.rank,
          null,
          new ExpiryEvent(head.key, held));
    }
    Tuple2<?, ?> timer = (Tuple2<?, ?>) held;
    return new Timer(
        this, head.partition, head.key, head.timestamp, head.rank, (String) timer.f0, timer.f1);
  }
}
