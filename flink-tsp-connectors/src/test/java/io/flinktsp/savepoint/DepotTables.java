package io.flinktsp.savepoint;

import io.flinktsp.api.Table;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.types.Row;

/**
 * The tables of {@link Depot}, which has six items and knows each under a key of every type. Kept
 * savepoints name the types and hold the keys in here, so those can neither move nor change.
 */
public final class DepotTables {
  /** Flink orders components by name, and these are declared in another order. */
  public record Lot(String site, long number, Shelf shelf, BigDecimal price, String note) {}

  /** A record inside a key. */
  public record Shelf(int row, String aisle) {}

  /** The order of the constants is not that of their names. */
  public enum Colour {
    RED,
    GREEN,
    BLUE,
    AMBER,
    VIOLET,
    CYAN
  }

  /** An enum inside a key. */
  public record Paint(Colour colour, int batch) {}

  /** A value with a list. */
  public record Basket(List<String> orders, long amount) {}

  /** A POJO that is no record. */
  public static class Customer {
    public String name;
    public int branch;

    public Customer() {}

    Customer(String name, int branch) {
      this.name = name;
      this.branch = branch;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Customer that
          && Objects.equals(name, that.name)
          && branch == that.branch;
    }

    @Override
    public int hashCode() {
      return Objects.hash(name, branch);
    }
  }

  /** A table, and the key that each item has in it. */
  record ByItem<K, V>(Table<K, V> table, List<K> keys) {
    K key(int item) {
      return keys.get(item);
    }

    int itemOf(Object key) {
      return IntStream.range(0, keys.size())
          .filter(item -> Objects.deepEquals(key(item), key))
          .findFirst()
          .orElseThrow(() -> new AssertionError("No item has the key " + key + " in " + table));
    }
  }

  static final ByItem<String, Long> NAMES =
      counter("names", Types.STRING, List.of("ann", "", "Zoë", "倉庫", "a\0b", "😀".repeat(40)));

  /** The first two differ only in the scale of the price, and the next two in null and empty. */
  static final ByItem<Lot, Long> LOTS =
      counter(
          "lots",
          TypeInformation.of(Lot.class),
          List.of(
              new Lot("north", 7, new Shelf(1, "a"), new BigDecimal("2.5"), "dry"),
              new Lot("north", 7, new Shelf(1, "a"), new BigDecimal("2.50"), "dry"),
              new Lot("south", -7, new Shelf(-1, "b"), new BigDecimal("-19.99"), null),
              new Lot("south", -7, new Shelf(-1, "b"), new BigDecimal("-19.99"), ""),
              new Lot("east", Long.MIN_VALUE, null, BigDecimal.ONE, "cold"),
              new Lot("Örebro", 0, new Shelf(300, null), new BigDecimal("1E+30"), "wet")));

  static final ByItem<Colour, Long> COLOURS =
      counter("colours", Types.ENUM(Colour.class), List.of(Colour.values()));

  static final ByItem<Paint, Long> PAINTS =
      counter(
          "paints",
          TypeInformation.of(Paint.class),
          List.of(
              new Paint(Colour.RED, 1),
              new Paint(Colour.RED, -1),
              new Paint(Colour.AMBER, 1),
              new Paint(Colour.CYAN, 0),
              new Paint(null, 1),
              new Paint(Colour.BLUE, Integer.MAX_VALUE)));

  static final ByItem<Double, Long> WEIGHTS =
      counter(
          "weights",
          Types.DOUBLE,
          List.of(2.5, -2.5, 0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY));

  /** Flink's serializer has a short form for the constants. */
  static final ByItem<BigInteger, Long> SERIALS =
      counter(
          "serials",
          Types.BIG_INT,
          List.of(
              BigInteger.ZERO,
              BigInteger.ONE,
              new BigInteger("10"),
              new BigInteger("-1"),
              new BigInteger("128"),
              new BigInteger("-123456789012345678901234567890")));

  /** Every transaction changes these alike, so they all hold the same total for an item. */
  static final List<ByItem<?, Long>> TOTALS =
      List.of(
          counter("numbers", Types.LONG, List.of(0L, 1L, -1L, 42L, Long.MIN_VALUE, Long.MAX_VALUE)),
          NAMES,
          LOTS,
          COLOURS,
          PAINTS,
          WEIGHTS,
          SERIALS,
          counter(
              "customers",
              Types.POJO(Customer.class),
              List.of(
                  new Customer("ann", 1),
                  new Customer("ann", -1),
                  new Customer("bob", 1),
                  new Customer("", 0),
                  new Customer(null, 0),
                  new Customer("Zoë", 300))),
          counter(
              "tuples",
              Types.<Tuple2<String, Integer>>TUPLE(Types.STRING, Types.INT),
              List.of(
                  Tuple2.of("a", 1),
                  Tuple2.of("a", -1),
                  Tuple2.of("ab", 1),
                  Tuple2.of("", 0),
                  Tuple2.of("b", Integer.MIN_VALUE),
                  Tuple2.of("é", 300))),
          counter(
              "rows",
              Types.ROW(Types.STRING, Types.LONG),
              List.of(
                  Row.of("a", 1L),
                  Row.of("a", -1L),
                  Row.of("a", null),
                  Row.of(null, 1L),
                  Row.of("", 0L),
                  Row.of(null, null))),
          counter(
              "barcodes",
              TypeInformation.of(byte[].class),
              List.of(
                  new byte[] {},
                  new byte[] {0},
                  new byte[] {0, 0},
                  new byte[] {-1},
                  new byte[] {1, 2, 3},
                  new byte[] {-128, 0, 127})));

  /** Unpartitioned, and likewise all the same. */
  static final List<ByItem<?, Long>> SHIPPED =
      List.of(shipped(NAMES), shipped(LOTS), shipped(WEIGHTS));

  /** The id of an item's last purchase, for a while. */
  static final ByItem<Lot, String> RECENT =
      new ByItem<>(
          Table.of("recent", Lot.class, String.class).withExpiry(Duration.ofMillis(50)),
          LOTS.keys());

  static final ByItem<Paint, Basket> BASKETS =
      new ByItem<>(Table.of("baskets", Paint.class, Basket.class), PAINTS.keys());

  private DepotTables() {}

  static List<ByItem<?, ?>> all() {
    return Stream.<List<? extends ByItem<?, ?>>>of(TOTALS, SHIPPED, List.of(RECENT, BASKETS))
        .<ByItem<?, ?>>flatMap(List::stream)
        .toList();
  }

  static ByItem<?, ?> named(String name) {
    return all().stream().filter(rows -> rows.table().name().equals(name)).findAny().orElseThrow();
  }

  static List<Table<?, ?>> tables() {
    return all().stream().<Table<?, ?>>map(ByItem::table).toList();
  }

  private static <K> ByItem<K, Long> counter(String name, TypeInformation<K> type, List<K> keys) {
    return new ByItem<>(Table.of(name, type, Types.LONG).withDefault(0L), keys);
  }

  private static <K> ByItem<K, Long> shipped(ByItem<K, Long> like) {
    Table<K, Long> table =
        Table.of("shipped " + like.table().name(), like.table().keyType(), Types.LONG);
    return new ByItem<>(table.withDefault(0L).unpartitioned(), like.keys());
  }
}
