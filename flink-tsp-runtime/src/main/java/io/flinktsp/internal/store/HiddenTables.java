package io.flinktsp.internal.store;

import io.flinktsp.api.Index;
import io.flinktsp.api.Partitioning;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.key.DerivedKey;
import io.flinktsp.internal.key.DerivedKeyType;
import io.flinktsp.internal.key.KeyCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * Describes the tables that hold indexes, history and timers. Their names are part of the stored
 * format.
 */
public final class HiddenTables {
  private static final String PREFIX = "tsp/";

  /** What all timers have in common, as numbers by name. */
  public static final Table<String, Long> TIMER_COUNTERS =
      Table.hidden(PREFIX + "timers", Types.STRING, Types.LONG).unpartitioned();

  private static final String INDEX = PREFIX + "index/";
  private static final String HISTORY = PREFIX + "history/";
  private static final String EXPIRY = PREFIX + "expiry/";
  private static final String TIMERS = PREFIX + "timers/";
  private static final String TIMER_NAMES = PREFIX + "timer-names/";
  private static final String PARTITIONS = PREFIX + "partitions/";
  private static final String PARTITION_TIMERS = PREFIX + "partition-timers/";
  private static final String PARTITION_TIMER_NAMES = PREFIX + "partition-timer-names/";
  private static final TypeInformation<Tuple2<Long, Long>> PLACE =
      Types.TUPLE(Types.LONG, Types.LONG);

  private HiddenTables() {}

  /** Tells whether the name is that of one of these tables. */
  public static boolean isHidden(String table) {
    return table.equals(TIMER_COUNTERS.name())
        || Stream.of(
                INDEX,
                HISTORY,
                EXPIRY,
                TIMERS,
                TIMER_NAMES,
                PARTITIONS,
                PARTITION_TIMERS,
                PARTITION_TIMER_NAMES)
            .anyMatch(table::startsWith);
  }

  /**
   * Tells whether a table with the name may be one that is {@linkplain #derivedFrom derived} from
   * another.
   */
  public static boolean isDerived(String table, String from) {
    return table.startsWith(INDEX + from + "/")
        || table.equals(HISTORY + from)
        || table.equals(expiryName(from));
  }

  /** Tells whether the name is that of an index. */
  public static boolean isIndex(String table) {
    return table.startsWith(INDEX);
  }

  /** Returns the tables that follow from a user's. Throws if it cannot have what it asks for. */
  public static List<Table<?, ?>> derivedFrom(Table<?, ?> table) {
    List<Table<?, ?>> derived = new ArrayList<>();
    table.indexes().forEach(index -> derived.add(index(table, index)));
    table.history().ifPresent(retention -> derived.add(history(table, retention)));
    table.expiryAction().ifPresent(action -> derived.add(expiries(table, action.function())));
    return derived;
  }

  /**
   * Returns a function's pending timers. A key is the timestamp and a rising number, and a value
   * the timer's name and event.
   */
  public static Table<?, ?> timers(TransactionFunction<?, ?> function) {
    TypeInformation<?> partitions = partitionTypeOf(function);
    return partitions == null
        ? sharedTimers(function)
        : ordered(
            PARTITION_TIMERS + function.name(),
            partitions,
            PLACE,
            Types.TUPLE(Types.STRING, function.eventType()));
  }

  /** Returns the keys of a function's pending timers, by their names. */
  public static Table<?, ?> timerNames(TransactionFunction<?, ?> function) {
    TypeInformation<?> partitions = partitionTypeOf(function);
    return partitions == null
        ? sharedTimerNames(function)
        : ordered(PARTITION_TIMER_NAMES + function.name(), partitions, Types.STRING, PLACE);
  }

  /**
   * Returns a table that never has rows. Each transaction of a partitioned function declares its
   * partition as a key of this, and so carries it to its home at no cost in order.
   */
  public static Table<?, ?> partitions(String function, TypeInformation<?> type) {
    return Table.hidden(partitionsName(function), type, Types.BOOLEAN).asReference();
  }

  public static String partitionsName(String function) {
    return PARTITIONS + function;
  }

  /** Returns the type of a function's partitions, or null if it has none of its own. */
  public static @Nullable TypeInformation<?> partitionTypeOf(TransactionFunction<?, ?> function) {
    Partitioning<?, ?> partitioning = function.links().partitioning();
    return partitioning == null ? null : partitioning.type();
  }

  /**
   * Returns a table that is all one partition, or else has one for each value of a type. Its keys
   * are those that {@link #keyIn} makes.
   */
  @SuppressWarnings("unchecked") // Its keys are only ever passed on.
  public static <V> Table<Object, V> ordered(
      String name,
      @Nullable TypeInformation<?> partitions,
      TypeInformation<?> keys,
      TypeInformation<V> values) {
    TypeInformation<?> type =
        partitions == null ? keys : DerivedKeyType.inPartitionsOf(partitions, keys);
    return Table.hidden(name, (TypeInformation<Object>) type, values).unpartitioned();
  }

  public static Object keyIn(@Nullable Object partition, Object key) {
    return partition == null ? key : new DerivedKey(partition, key);
  }

  /** Undoes {@link #keyIn}. */
  public static Object withoutPartition(Object key) {
    return key instanceof DerivedKey derived ? derived.part() : key;
  }

  /** Returns the function whose pending timers a table holds, if it holds any. */
  public static Optional<String> functionOfTimers(String table) {
    return Stream.of(TIMERS, PARTITION_TIMERS)
        .filter(table::startsWith)
        .findAny()
        .map(prefix -> table.substring(prefix.length()));
  }

  /** Returns the table in which a function's timers wait if it is not partitioned. */
  public static Table<?, ?> sharedTimers(TransactionFunction<?, ?> function) {
    return ordered(
        TIMERS + function.name(), null, PLACE, Types.TUPLE(Types.STRING, function.eventType()));
  }

  public static Table<?, ?> sharedTimerNames(TransactionFunction<?, ?> function) {
    return ordered(TIMER_NAMES + function.name(), null, Types.STRING, PLACE);
  }

  /**
   * Returns the name of the table of a table's deadlines, and of the function that acts on them.
   */
  public static String expiryName(String table) {
    return EXPIRY + table;
  }

  static String indexName(Table<?, ?> table, Index<?> index) {
    return INDEX + table.name() + "/" + index.name();
  }

  static String historyName(Table<?, ?> table) {
    return HISTORY + table.name();
  }

  static String describe(Table<?, ?> table, Index<?> index) {
    return "index '%s' of table '%s'".formatted(index.name(), table.name());
  }

  /** An entry is all in its key, and expires with its row. */
  private static Table<?, ?> index(Table<?, ?> table, Index<?> index) {
    if (index.isLocal() && !table.isOrdered()) {
      throw new IllegalArgumentException(
          "The %s is local, but the table has no partitions. Give it some with partitionedBy(), or use withIndex()."
              .formatted(describe(table, index)));
    }
    var unused = KeyCodec.of(index.type(), describe(table, index));
    List<String> partition = index.isLocal() ? table.partition().orElseThrow() : List.of();
    Table<DerivedKey, Boolean> entries =
        partitioned(
            Table.hidden(
                indexName(table, index),
                DerivedKeyType.withPartAt(partition.size(), table.keyType(), index.type()),
                Types.BOOLEAN),
            partition);
    return table.expiry().map(entries::withExpiry).orElse(entries);
  }

  /**
   * See {@link RowHistory}. The values are the table's own, so that its migrations serve here too.
   */
  private static <V> Table<?, ?> history(Table<?, V> table, Duration retention) {
    Table<DerivedKey, V> versions =
        Table.hidden(
            historyName(table),
            DerivedKeyType.withPartLast(table, Types.TUPLE(Types.LONG, Types.LONG, Types.LONG)),
            table.valueType());
    for (Table.EarlierType<?, V> earlier : table.earlierTypes()) {
      versions = migrated(versions, earlier);
    }
    return partitioned(versions, table.partition().orElse(List.of())).withExpiry(retention);
  }

  /** The events of the rows, by their deadlines and then their keys. */
  private static Table<?, ?> expiries(Table<?, ?> table, TransactionFunction<?, ?> function) {
    if (table.expiry().isEmpty()) {
      throw new IllegalArgumentException(
          "Table '%s' runs function '%s' on expiry, but its rows never expire. Call withExpiry() too."
              .formatted(table.name(), function));
    }
    return Table.hidden(
            expiryName(table.name()),
            DerivedKeyType.withPartAt(0, table.keyType(), Types.LONG),
            function.eventType())
        .unpartitioned();
  }

  private static <K, T, V> Table<K, V> migrated(
      Table<K, V> table, Table.EarlierType<T, V> earlier) {
    return table.withMigration(earlier.type(), earlier.migration());
  }

  private static <K, V> Table<K, V> partitioned(Table<K, V> table, List<String> components) {
    return components.isEmpty()
        ? table.unpartitioned()
        : table.partitionedBy(components.toArray(String[]::new));
  }
}
