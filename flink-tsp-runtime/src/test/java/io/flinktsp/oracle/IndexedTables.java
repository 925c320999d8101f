package io.flinktsp.oracle;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import io.flinktsp.oracle.ModelTable.Pojo;
import io.flinktsp.oracle.ModelTable.Seat;
import io.flinktsp.oracle.MoreTables.Entry;
import io.flinktsp.oracle.MoreTables.Note;
import java.time.Duration;
import java.util.List;

/**
 * The {@link ModelTable}s that have history, and but for the last also two indexes: first a unique
 * one by a number's label, and then one by its group. There are few of either, so that rows often
 * share one.
 */
public final class IndexedTables {
  /** Plain, with mutable values and indexes over all rows. */
  public static final int USERS = MoreTables.GUARDED + 1;

  /** Plain, with indexes over all rows. Its history outlasts its expiry. */
  public static final int BRIEF_USERS = USERS + 1;

  /** Partitioned, with local indexes, a default and an invariant. */
  public static final int INVOICES = BRIEF_USERS + 1;

  /** Partitioned, with labels that are unique among all rows. Its expiry outlasts its history. */
  public static final int OFFERS = INVOICES + 1;

  /** Unpartitioned, with a local index and one over all rows. */
  public static final int ROOMS = OFFERS + 1;

  /** Plain numbers with a default and no index, so that their writers run side by side. */
  public static final int PRICES = ROOMS + 1;

  /** The reason that all unique indexes give. */
  public static final String TAKEN = labels().rejection();

  static final int LABELS = 11;

  static final List<ModelTable<?, ?>> ALL =
      List.of(users(), briefUsers(), invoices(), offers(), rooms(), prices());

  private IndexedTables() {}

  /** Returns null for most numbers, or few writes would find a free label. */
  public static boolean has(int table) {
    return table >= USERS && table <= PRICES;
  }

  static Integer labelOf(long number) {
    return number % 5 < 3 ? null : (int) (number / 5 % LABELS) - 3;
  }

  /** Returns null for a few numbers. */
  static Group groupOf(long number) {
    return number % 7 == 0 ? null : new Group(number % 2 == 0 ? "" : "a", number / 2 % 3 - 1);
  }

  private static ModelTable<Long, Pojo> users() {
    return new ModelTable<>(
        Table.of("users", Long.class, Pojo.class)
            .withIndex(labels())
            .withIndex(groups())
            .withHistory(Duration.ofMillis(15)),
        Integer.MAX_VALUE,
        key -> 3L - key,
        Pojo::new,
        Pojo::set,
        pojo -> pojo.number);
  }

  private static ModelTable<String, Long> briefUsers() {
    return MoreTables.numbers(
        Table.of("brief users", String.class, Long.class)
            .withExpiry(Duration.ofMillis(6))
            .withIndex(labels())
            .withIndex(groups())
            .withHistory(Duration.ofMillis(20)),
        key -> "user " + key);
  }

  private static ModelTable<Entry, Long> invoices() {
    return MoreTables.entries()
        .on(
            Table.of("invoices", Entry.class, Long.class)
                .partitionedBy("account")
                .withDefault(ModelTable.DEFAULT)
                .withInvariant(ModelTable::isLucky, ModelTable.reasonOf(INVOICES))
                .withLocalIndex(labels())
                .withLocalIndex(groups())
                .withHistory(Duration.ofMillis(30)));
  }

  private static ModelTable<Note, Pojo> offers() {
    return MoreTables.notes()
        .on(
            Table.of("offers", Note.class, Pojo.class)
                .partitionedBy("author")
                .withExpiry(Duration.ofMillis(14))
                .withIndex(labels())
                .withLocalIndex(groups())
                .withHistory(Duration.ofMillis(4)));
  }

  private static ModelTable<Seat, Long> rooms() {
    return MoreTables.briefSeats()
        .on(
            Table.of("rooms", Seat.class, Long.class)
                .unpartitioned()
                .withLocalIndex(labels())
                .withIndex(groups())
                .withHistory(Duration.ofMillis(1)));
  }

  private static ModelTable<Long, Long> prices() {
    return MoreTables.numbers(
        Table.of("prices", Long.class, Long.class)
            .withDefault(ModelTable.DEFAULT)
            .withHistory(Duration.ofMillis(8)),
        key -> (long) key);
  }

  private static <V> Index<V> labels() {
    return Index.unique("label", Integer.class, value -> labelOf(numberIn(value)));
  }

  private static <V> Index<V> groups() {
    return Index.of("group", Group.class, value -> groupOf(numberIn(value)));
  }

  private static long numberIn(Object value) {
    return value instanceof Pojo pojo ? pojo.number : (Long) value;
  }

  /** An indexed value that has several components. */
  public record Group(String letter, long level) implements ModelTable.Composite {
    @Override
    public List<Object> components() {
      return List.of(letter, level);
    }
  }
}
