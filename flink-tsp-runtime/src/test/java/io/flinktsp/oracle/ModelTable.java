package io.flinktsp.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flinktsp.api.Table;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple1;

/**
 * A table whose keys and values stand for numbers. The engine meets every kind of Flink type, while
 * the serial executor needs no copies and no serializers.
 *
 * @param overwrite makes a value stand for another number, in place if it is mutable
 */
public record ModelTable<K, V>(
    Table<K, V> table,
    int maxKeys,
    IntFunction<K> keyOf,
    Supplier<V> blank,
    BiFunction<V, Long, V> overwrite,
    ToLongFunction<V> numberOf) {
  /** Asking a table reads its default from bytes, with a new serializer. */
  private static final Map<Integer, Boolean> HAS_DEFAULT = new ConcurrentHashMap<>();

  /** The reason that the invariants give, but for those of partitioned tables. */
  public static final String UNLUCKY = "unlucky";

  /** The number that all defaults stand for. */
  public static final long DEFAULT = 42;

  private static final int ANY = Integer.MAX_VALUE;

  public static final List<ModelTable<?, ?>> ALL =
      List.of(
          new ModelTable<>(
                  Table.of("longs", Types.LONG, Types.LONG),
                  ANY,
                  key -> (key - 2L) * 0x1_0000_0001L,
                  () -> 0L,
                  (old, number) -> number,
                  value -> value)
              .withDefault(),
          new ModelTable<>(
                  Table.of("lists", Types.STRING, Types.LIST(Types.LONG))
                      .withInvariant(list -> isLucky(sum(list)), UNLUCKY),
                  ANY,
                  key -> key == 0 ? "" : "cl\u00e9 " + key,
                  ArrayList::new,
                  ModelTable::fill,
                  ModelTable::sum)
              .withDefault(),
          new ModelTable<>(
              Table.of("pojos", DayOfWeek.class, Pojo.class),
              DayOfWeek.values().length,
              key -> DayOfWeek.of(key + 1),
              Pojo::new,
              Pojo::set,
              pojo -> pojo.number),
          new ModelTable<>(
              Table.of("records", Seat.class, Ticket.class)
                  .withInvariant(ticket -> isLucky(ticket.number()), UNLUCKY),
              ANY,
              key -> new Seat("row " + key / 3, key % 3),
              () -> new Ticket(0, ""),
              (old, number) -> new Ticket(number, "#" + number),
              Ticket::number),
          new ModelTable<>(
                  Table.of("kryo", byte[].class, Opaque.class),
                  ANY,
                  key -> Integer.toString(key).getBytes(UTF_8),
                  () -> new Opaque(new ArrayDeque<>()),
                  Opaque::set,
                  opaque -> opaque.history.getLast())
              .withDefault(),
          new ModelTable<>(
              Table.of("tuples", Types.INT, Types.<Tuple1<Long>>TUPLE(Types.LONG)),
              ANY,
              key -> -key,
              () -> Tuple1.of(0L),
              (tuple, number) -> {
                tuple.f0 = number;
                return tuple;
              },
              tuple -> tuple.f0));

  /** Tables that only some scripts use. Their indexes follow those of {@link #ALL}. */
  private static final List<ModelTable<?, ?>> EXPIRING =
      List.of(ALL.get(0).expiring("brief longs", 2), ALL.get(2).expiring("brief pojos", 12));

  /** How many tables there are with those that expire. */
  public static final int WITH_EXPIRING = ALL.size() + EXPIRING.size();

  /**
   * The index of an unpartitioned twin of table 1. A write to any row but the first sets that one
   * too.
   */
  public static final int WHOLE = WITH_EXPIRING;

  private static final ModelTable<?, ?> UNPARTITIONED = ALL.get(1).whole();

  /** Returns the table at an index of this class, {@link MoreTables} or {@link IndexedTables}. */
  public static ModelTable<?, ?> at(int table) {
    if (table >= SharedTables.RATES) {
      return SharedTables.ALL.get(table - SharedTables.RATES);
    }
    if (table >= IndexedTables.USERS) {
      return IndexedTables.ALL.get(table - IndexedTables.USERS);
    }
    if (table > WHOLE) {
      return MoreTables.ALL.get(table - WHOLE - 1);
    }
    if (table == WHOLE) {
      return UNPARTITIONED;
    }
    return table < ALL.size() ? ALL.get(table) : EXPIRING.get(table - ALL.size());
  }

  /** Returns the indexes of all tables. */
  public static List<Integer> indexes() {
    return IntStream.rangeClosed(0, SharedTables.TOTALS).boxed().toList();
  }

  /** Returns the tables at these indexes. */
  public static Table<?, ?>[] tables(List<Integer> indexes) {
    return indexes.stream().map(table -> at(table).table()).toArray(Table<?, ?>[]::new);
  }

  /** Returns the tables to give to an operator or a driver. */
  public static Table<?, ?>[] tables() {
    return ALL.stream().map(ModelTable::table).toArray(Table<?, ?>[]::new);
  }

  /** Tells whether the table at this index has a default. */
  public static boolean hasDefault(int table) {
    return HAS_DEFAULT.computeIfAbsent(
        table, index -> at(index).table().defaultValue().isPresent());
  }

  /** Tells whether the table at this index may hold the number. */
  public static boolean allows(int table, long number) {
    return isLucky(number) || !at(table).table.hasInvariants();
  }

  /**
   * Returns the reason of a table's invariant. They differ so that the order of the checks shows.
   */
  public static String reasonOf(int table) {
    return table > WHOLE ? UNLUCKY + " in table " + table : UNLUCKY;
  }

  public boolean isOrdered() {
    return table.isOrdered();
  }

  /** Returns how many components name a partition. */
  int partitionSize() {
    return table.partition().map(List::size).orElse(0);
  }

  /** Returns the least key number in a key's partition. A plain table counts as one partition. */
  int firstInPartition(int key) {
    return key % stride();
  }

  /** Returns the key that a number picks among those of a key's partition, up to that key. */
  int keyUpTo(int key, long number) {
    return key - stride() * Math.floorMod(number, key / stride() + 1);
  }

  /** Returns the components of a key, which is its own only one unless it is a record. */
  List<Object> components(int key) {
    Object whole = key(key);
    return whole instanceof Composite composite ? composite.components() : List.of(whole);
  }

  /** Returns the same model of another description of the table. */
  public ModelTable<K, V> on(Table<K, V> other) {
    return new ModelTable<>(other, maxKeys, keyOf, blank, overwrite, numberOf);
  }

  public K key(int key) {
    return keyOf.apply(key);
  }

  public V value(long number) {
    return overwrite.apply(blank.get(), number);
  }

  public long number(V value) {
    return numberOf.applyAsLong(value);
  }

  public long numberOrMissing(Optional<V> row) {
    return row.map(this::number).orElse(Program.MISSING);
  }

  /** Returns a text that only equal keys have. */
  static String textOf(Object key) {
    return Arrays.deepToString(new Object[] {key});
  }

  private int stride() {
    return partitionSize() > 0 ? MoreTables.PARTITIONS : 1;
  }

  private ModelTable<K, V> expiring(String name, long millis) {
    Table<K, V> brief =
        Table.of(name, table.keyType(), table.valueType()).withExpiry(Duration.ofMillis(millis));
    return on(table.defaultValue().map(brief::withDefault).orElse(brief));
  }

  @SuppressWarnings("unchecked") // It is the twin of a table of lists.
  private ModelTable<K, V> whole() {
    Table<K, V> twin =
        Table.of("whole", table.keyType(), table.valueType())
            .unpartitioned()
            .withDefault(value(DEFAULT))
            .withInvariant(value -> isLucky(sum((List<Long>) value)), UNLUCKY)
            .withTrigger(
                (key, before, after, tx) -> {
                  ModelTable<K, V> self = typed(WHOLE);
                  if (!key.equals(self.key(0))) {
                    long digest =
                        Program.mix(
                            self.numberOrMissing(Optional.ofNullable(before)),
                            self.numberOrMissing(Optional.ofNullable(after)));
                    tx.put(self.table(), self.key(0), self.value(Program.numberOf(digest)));
                  }
                });
    return on(twin);
  }

  @SuppressWarnings("unchecked") // A model cannot be serialized, so its lambdas look it up.
  static <K, V> ModelTable<K, V> typed(int table) {
    return (ModelTable<K, V>) at(table);
  }

  private ModelTable<K, V> withDefault() {
    return on(table.withDefault(value(DEFAULT)));
  }

  static boolean isLucky(long number) {
    return number % 53 != 13;
  }

  static List<Long> fill(List<Long> list, long number) {
    list.clear();
    list.add(number / 2);
    list.add(number - number / 2);
    return list;
  }

  static long sum(List<Long> list) {
    return list.stream().mapToLong(Long::longValue).sum();
  }

  /** A key that has several components. */
  interface Composite {
    List<Object> components();
  }

  /** A record as a key. */
  public record Seat(String row, int place) implements Composite {
    @Override
    public List<Object> components() {
      return List.of(row, place);
    }
  }

  /** A record as a value. */
  public record Ticket(long number, String label) {}

  /** A mutable POJO. */
  public static final class Pojo {
    public long number;

    Pojo set(long number) {
      this.number = number;
      return this;
    }
  }

  /** No POJO, so Flink hands it to Kryo. A shallow copy would share what changes. */
  public static final class Opaque {
    private final ArrayDeque<Long> history;

    Opaque(ArrayDeque<Long> history) {
      this.history = history;
    }

    Opaque set(long number) {
      history.addLast(number);
      if (history.size() > 3) {
        history.removeFirst();
      }
      return this;
    }
  }
}
