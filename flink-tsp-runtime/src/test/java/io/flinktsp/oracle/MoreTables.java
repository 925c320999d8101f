package io.flinktsp.oracle;

import io.flinktsp.api.Table;
import io.flinktsp.oracle.ModelTable.Pojo;
import io.flinktsp.oracle.ModelTable.Seat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The {@link ModelTable}s that have partitions or triggers. Two keys are in one partition if they
 * are equal modulo {@link #PARTITIONS}, and their order there is not that of their numbers.
 */
public final class MoreTables {
  /** Partitioned by an integer, with a default. */
  public static final int ENTRIES = ModelTable.WHOLE + 1;

  /** Partitioned by a string, with mutable values, expiry and an invariant. */
  public static final int NOTES = ENTRIES + 1;

  /**
   * Partitioned by two components, with mutable values, a default and an invariant. A write to any
   * row but the first of its partition sets that one too.
   */
  public static final int STOCK = NOTES + 1;

  /** Unpartitioned, with expiry. */
  public static final int BRIEF_SEATS = STOCK + 1;

  /** A plain table whose trigger rejects some values. */
  public static final int GUARDED = BRIEF_SEATS + 1;

  static final int PARTITIONS = 3;
  static final String VETOED = "vetoed";

  private static final int ANY = Integer.MAX_VALUE;
  private static final List<String> NAMES = List.of("", "\u00e9", "a", "ab");

  static final List<ModelTable<?, ?>> ALL =
      List.of(entries(), notes(), stock(), briefSeats(), guarded());

  private MoreTables() {}

  static boolean isVetoed(long number) {
    return number % 41 == 7;
  }

  private static ModelTable<Entry, Long> entries() {
    return numbers(
        Table.of("entries", Entry.class, Long.class)
            .partitionedBy("account")
            .withDefault(ModelTable.DEFAULT),
        key -> new Entry(key % PARTITIONS - 1, (long) zigzag(key / PARTITIONS) * 100));
  }

  private static ModelTable<Note, Pojo> notes() {
    return new ModelTable<>(
        Table.of("notes", Note.class, Pojo.class)
            .partitionedBy("author")
            .withExpiry(Duration.ofMillis(25))
            .withInvariant(pojo -> ModelTable.isLucky(pojo.number), ModelTable.reasonOf(NOTES)),
        ANY,
        key -> {
          int place = key / PARTITIONS;
          return new Note(NAMES.get(key % PARTITIONS), NAMES.get(place % 4), zigzag(place / 4));
        },
        Pojo::new,
        Pojo::set,
        pojo -> pojo.number);
  }

  private static ModelTable<Stock, List<Long>> stock() {
    return new ModelTable<>(
        Table.of("stock", Types.POJO(Stock.class), Types.LIST(Types.LONG))
            .partitionedBy("region", "warehouse")
            .withDefault(ModelTable.fill(new ArrayList<>(), ModelTable.DEFAULT))
            .withInvariant(
                list -> ModelTable.isLucky(ModelTable.sum(list)), ModelTable.reasonOf(STOCK))
            .withTrigger(
                (key, before, after, tx) -> {
                  ModelTable<Stock, List<Long>> self = ModelTable.typed(STOCK);
                  Stock first = new Stock(key.region(), key.warehouse(), self.key(0).item());
                  if (!key.equals(first)) {
                    long digest =
                        Program.mix(
                            self.numberOrMissing(Optional.ofNullable(before)),
                            self.numberOrMissing(Optional.ofNullable(after)));
                    tx.put(self.table(), first, self.value(Program.numberOf(digest)));
                  }
                }),
        ANY,
        key -> {
          int partition = key % PARTITIONS;
          return new Stock(NAMES.get(partition / 2), partition % 2, "item " + key / PARTITIONS);
        },
        ArrayList::new,
        ModelTable::fill,
        ModelTable::sum);
  }

  private static ModelTable<Seat, Long> briefSeats() {
    return numbers(
        Table.of("brief seats", Seat.class, Long.class)
            .unpartitioned()
            .withExpiry(Duration.ofMillis(9)),
        key -> new Seat("row " + key / 3, key % 3));
  }

  private static ModelTable<Long, Long> guarded() {
    return numbers(
        Table.of("guarded", Long.class, Long.class)
            .withDefault(ModelTable.DEFAULT)
            .withTrigger(
                (key, before, after, tx) -> {
                  if (after != null && isVetoed(after)) {
                    tx.abort(VETOED);
                  }
                }),
        key -> (long) zigzag(key));
  }

  private static <K> ModelTable<K, Long> numbers(Table<K, Long> table, IntFunction<K> keyOf) {
    return new ModelTable<>(table, ANY, keyOf, () -> 0L, (old, number) -> number, value -> value);
  }

  private static int zigzag(int number) {
    return number % 2 == 0 ? number : -number;
  }

  /** A key of {@link #ENTRIES}. */
  public record Entry(int account, long number) implements ModelTable.Composite {
    @Override
    public List<Object> components() {
      return List.of(account, number);
    }
  }

  /** A key of {@link #NOTES}. */
  public record Note(String author, String topic, int page) implements ModelTable.Composite {
    @Override
    public List<Object> components() {
      return List.of(author, topic, page);
    }
  }

  /** A key of {@link #STOCK}. */
  public record Stock(String region, int warehouse, String item) implements ModelTable.Composite {
    @Override
    public List<Object> components() {
      return List.of(region, warehouse, item);
    }
  }
}
