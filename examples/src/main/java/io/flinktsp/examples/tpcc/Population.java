package io.flinktsp.examples.tpcc;

import io.flinktsp.examples.tpcc.Schema.Address;
import io.flinktsp.examples.tpcc.Schema.Credit;
import io.flinktsp.examples.tpcc.Schema.Customer;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.CustomerNameKey;
import io.flinktsp.examples.tpcc.Schema.CustomerOrderKey;
import io.flinktsp.examples.tpcc.Schema.District;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import io.flinktsp.examples.tpcc.Schema.History;
import io.flinktsp.examples.tpcc.Schema.HistoryKey;
import io.flinktsp.examples.tpcc.Schema.Item;
import io.flinktsp.examples.tpcc.Schema.Name;
import io.flinktsp.examples.tpcc.Schema.Order;
import io.flinktsp.examples.tpcc.Schema.OrderKey;
import io.flinktsp.examples.tpcc.Schema.OrderLine;
import io.flinktsp.examples.tpcc.Schema.OrderLineKey;
import io.flinktsp.examples.tpcc.Schema.Profile;
import io.flinktsp.examples.tpcc.Schema.Stock;
import io.flinktsp.examples.tpcc.Schema.StockKey;
import io.flinktsp.examples.tpcc.Schema.Warehouse;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the first rows (4.3.3), in parts that are small enough for a transaction each. */
public final class Population implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The date in all first rows. */
  static final Instant DATE = Instant.parse("2025-01-01T00:00:00Z");

  private static final int ITEMS_PER_PART = 1_000;
  private static final int CUSTOMERS_PER_PART = 100;
  private static final BigDecimal NOTHING = new BigDecimal("0.00");
  private static final BigDecimal FIRST_PAYMENT = new BigDecimal("10.00");
  private static final BigDecimal CREDIT_LIMIT = new BigDecimal("50000.00");
  private static final String BRAND = "ORIGINAL";

  private final Parameters parameters;
  private final Skew skew;

  /** What a part holds. */
  public enum Kind {
    /** Some items. */
    CATALOG,
    /** A warehouse and its districts. */
    SITE,
    /** Some of a warehouse's stock. */
    SHELVES,
    /** Some of a district's customers, and the orders that have the same numbers. */
    SALES
  }

  /** The rows with the numbers {@code from} to {@code to}. What a kind has no use for is 0. */
  public record Part(Kind kind, int warehouse, int district, int from, int to)
      implements Serializable {}

  public Population(Parameters parameters) {
    this.parameters = parameters;
    this.skew = new Skew(parameters);
  }

  /** Returns all rows. */
  public Database database() {
    Database db = new Database();
    parts().forEach(part -> fill(db, part));
    return db;
  }

  /** Returns the parts, which together hold all rows. */
  public List<Part> parts() {
    List<Part> parts =
        new ArrayList<>(split(Kind.CATALOG, 0, 0, parameters.items(), ITEMS_PER_PART));
    for (int w = 1; w <= parameters.warehouses(); w++) {
      parts.add(new Part(Kind.SITE, w, 0, 1, Schema.DISTRICTS_PER_WAREHOUSE));
      parts.addAll(split(Kind.SHELVES, w, 0, parameters.items(), ITEMS_PER_PART));
      for (int d = 1; d <= Schema.DISTRICTS_PER_WAREHOUSE; d++) {
        parts.addAll(split(Kind.SALES, w, d, parameters.customers(), CUSTOMERS_PER_PART));
      }
    }
    return parts;
  }

  void fill(Database db, Part part) {
    // A site takes the number 0, as the first shelves of its warehouse have the 1.
    Dice dice = dice(part, part.kind() == Kind.SITE ? 0 : part.from());
    IntStream numbers = IntStream.rangeClosed(part.from(), part.to());
    int w = part.warehouse();
    switch (part.kind()) {
      case CATALOG -> numbers.forEach(i -> db.items.put(i, item(dice)));
      case SITE -> {
        db.warehouses.put(w, warehouse(dice));
        db.warehouseTotals.put(
            w, paidPerDistrict().multiply(BigDecimal.valueOf(Schema.DISTRICTS_PER_WAREHOUSE)));
        numbers.forEach(d -> addDistrict(db, new DistrictKey(w, d), dice));
      }
      case SHELVES -> numbers.forEach(i -> db.stock.put(new StockKey(w, i), stock(dice)));
      case SALES -> {
        // All parts of a district draw the same permutation.
        int[] buyers = dice(part, 0).permutation(parameters.customers());
        numbers.forEach(
            n -> {
              addCustomer(db, new CustomerKey(w, part.district(), n), dice);
              addOrder(db, new OrderKey(w, part.district(), n), buyers[n - 1], dice);
            });
      }
    }
  }

  private static List<Part> split(Kind kind, int w, int d, int count, int size) {
    return IntStream.iterate(1, from -> from <= count, from -> from + size)
        .mapToObj(from -> new Part(kind, w, d, from, Math.min(count, from + size - 1)))
        .toList();
  }

  /** Gives each part a stream of its own. These are negative, as the requests have the others. */
  private Dice dice(Part part, int number) {
    long place = (long) part.warehouse() << 32 | (long) part.district() << 24 | number;
    return new Dice(parameters.seed(), ~place);
  }

  private static Item item(Dice dice) {
    return new Item(
        dice.between(1, 10_000), dice.text(14, 24), dice.money(100, 10_000), itemData(dice));
  }

  private static Stock stock(Dice dice) {
    List<String> info =
        Stream.generate(() -> dice.text(24, 24)).limit(Schema.DISTRICTS_PER_WAREHOUSE).toList();
    return new Stock(dice.between(10, 100), info, 0, 0, 0, itemData(dice));
  }

  private static String itemData(Dice dice) {
    String data = dice.text(26, 50);
    if (!dice.percent(10)) {
      return data;
    }
    int at = dice.between(0, data.length() - BRAND.length());
    return data.substring(0, at) + BRAND + data.substring(at + BRAND.length());
  }

  private static Warehouse warehouse(Dice dice) {
    return new Warehouse(dice.text(6, 10), address(dice), dice.rate(20));
  }

  private void addDistrict(Database db, DistrictKey key, Dice dice) {
    db.districts.put(key, new District(dice.text(6, 10), address(dice), dice.rate(20)));
    db.districtTotals.put(key, paidPerDistrict());
    db.nextOrders.put(key, parameters.customers() + 1);
  }

  private BigDecimal paidPerDistrict() {
    return FIRST_PAYMENT.multiply(BigDecimal.valueOf(parameters.customers()));
  }

  private static Address address(Dice dice) {
    return new Address(
        dice.text(10, 20),
        dice.text(10, 20),
        dice.text(10, 20),
        dice.letters(2),
        dice.digits(4) + "11111");
  }

  private void addCustomer(Database db, CustomerKey key, Dice dice) {
    int w = key.warehouse();
    int d = key.district();
    int c = key.customer();
    // The first customers take each name once, so that every requested name exists.
    String last = c <= parameters.lastNames() ? Dice.lastName(c - 1) : skew.loadedName(dice);
    Name name = new Name(dice.text(8, 16), "OE", last);
    Credit credit = dice.percent(10) ? Credit.BAD : Credit.GOOD;
    Profile profile =
        new Profile(
            name, address(dice), dice.digits(16), DATE, credit, CREDIT_LIMIT, dice.rate(50));
    db.customers.put(
        key,
        new Customer(profile, FIRST_PAYMENT.negate(), FIRST_PAYMENT, 1, 0, dice.text(300, 500)));
    db.customersByName.put(new CustomerNameKey(w, d, last, name.first(), c), true);
    db.history.put(
        new HistoryKey(w, d, c, 1),
        new History(new DistrictKey(w, d), DATE, FIRST_PAYMENT, dice.text(12, 24)));
  }

  private void addOrder(Database db, OrderKey key, int customer, Dice dice) {
    int w = key.warehouse();
    int d = key.district();
    boolean delivered = key.order() <= parameters.deliveredOrders();
    int lines = dice.between(5, 15);
    db.orders.put(
        key, new Order(customer, DATE, delivered ? dice.between(1, 10) : null, lines, true));
    db.ordersByCustomer.put(new CustomerOrderKey(w, d, customer, key.order()), true);
    if (!delivered) {
      db.newOrders.put(key, true);
    }
    for (int number = 1; number <= lines; number++) {
      db.orderLines.put(
          new OrderLineKey(w, d, key.order(), number),
          new OrderLine(
              dice.between(1, parameters.items()),
              w,
              delivered ? DATE : null,
              5,
              delivered ? NOTHING : dice.money(1, 999_999),
              dice.text(24, 24)));
    }
  }
}
