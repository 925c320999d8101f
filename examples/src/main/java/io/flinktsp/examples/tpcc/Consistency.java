package io.flinktsp.examples.tpcc;

import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import io.flinktsp.examples.tpcc.Schema.History;
import io.flinktsp.examples.tpcc.Schema.Order;
import io.flinktsp.examples.tpcc.Schema.OrderKey;
import io.flinktsp.examples.tpcc.Schema.OrderLine;
import io.flinktsp.examples.tpcc.Schema.OrderLineKey;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The twelve consistency conditions of clause 3.3.2. */
public final class Consistency {
  private final Database db;
  private final int deliveredAtFirst;
  private final Map<DistrictKey, IntSummaryStatistics> orderNumbers;
  private final Map<DistrictKey, IntSummaryStatistics> newOrderNumbers;

  /**
   * What became of one condition.
   *
   * @param number its number in the clause
   * @param condition what it says
   * @param checked how many rows it was checked for
   * @param violations the keys of those that break it
   */
  public record Verdict(int number, String condition, int checked, List<String> violations) {
    /** Tells whether it holds, which it does not in an empty table. */
    public boolean holds() {
      return checked > 0 && violations.isEmpty();
    }

    @Override
    public String toString() {
      String line = "%2d %-5s %s".formatted(number, holds() ? "holds" : "FAILS", condition);
      return violations.isEmpty()
          ? "%s (%,d rows)".formatted(line, checked)
          : "%s (%,d of %,d rows, such as %s)"
              .formatted(line, violations.size(), checked, violations.get(0));
    }
  }

  private Consistency(Database db, Parameters parameters) {
    this.db = db;
    deliveredAtFirst = parameters.deliveredOrders();
    orderNumbers = numbersByDistrict(db.orders.keySet());
    newOrderNumbers = numbersByDistrict(db.newOrders.keySet());
  }

  /** Returns the verdicts in the clause's order. They need neither items, stock nor indexes. */
  public static List<Verdict> check(Database db, Parameters parameters) {
    Consistency consistency = new Consistency(db, parameters);
    return Stream.of(
            consistency.takings(),
            consistency.numbering(),
            consistency.lines(),
            consistency.balances())
        .flatMap(List::stream)
        .sorted(Comparator.comparingInt(Verdict::number))
        .toList();
  }

  private List<Verdict> takings() {
    Sums<Integer> ofDistricts = new Sums<>();
    db.districtTotals.forEach((key, total) -> ofDistricts.add(key.warehouse(), total));
    Sums<Integer> paidAtWarehouse = new Sums<>();
    Sums<DistrictKey> paidAtDistrict = new Sums<>();
    for (History payment : db.history.values()) {
      paidAtWarehouse.add(payment.paidAt().warehouse(), payment.amount());
      paidAtDistrict.add(payment.paidAt(), payment.amount());
    }
    return List.of(
        verdict(1, "W_YTD = sum(D_YTD)", db.warehouseTotals, ofDistricts::is),
        verdict(8, "W_YTD = sum(H_AMOUNT)", db.warehouseTotals, paidAtWarehouse::is),
        verdict(9, "D_YTD = sum(H_AMOUNT)", db.districtTotals, paidAtDistrict::is));
  }

  private List<Verdict> numbering() {
    Sums<DistrictKey> deliveries = new Sums<>();
    db.customers.forEach(
        (key, row) ->
            deliveries.add(new DistrictKey(key.warehouse(), key.district()), row.deliveries()));
    return List.of(
        verdict(
            2,
            "D_NEXT_O_ID - 1 = max(O_ID) = max(NO_O_ID)",
            db.nextOrders,
            (key, next) -> endsAt(key, next - 1)),
        verdict(
            3,
            "max(NO_O_ID) - min(NO_O_ID) + 1 = count(NEW-ORDER)",
            db.districts,
            (key, row) -> hasNoGaps(newOrders(key))),
        verdict(
            5,
            "O_CARRIER_ID is null just if the order is in NEW-ORDER",
            db.orders,
            (key, row) -> (row.carrier() == null) == db.newOrders.containsKey(key)),
        // The clause leaves out the deliveries, so its form holds only until the first.
        verdict(
            11,
            "count(ORDER) - count(NEW-ORDER) = " + deliveredAtFirst + " + sum(C_DELIVERY_CNT)",
            db.districts,
            (key, row) ->
                deliveries.is(
                    key, orders(key).getCount() - newOrders(key).getCount() - deliveredAtFirst)));
  }

  private List<Verdict> lines() {
    Sums<DistrictKey> stated = new Sums<>();
    db.orders.forEach((key, row) -> stated.add(districtOf(key), row.lineCount()));
    Sums<DistrictKey> inDistrict = new Sums<>();
    Sums<OrderKey> inOrder = new Sums<>();
    for (OrderLineKey key : db.orderLines.keySet()) {
      inDistrict.add(districtOf(orderOf(key)), 1);
      inOrder.add(orderOf(key), 1);
    }
    return List.of(
        verdict(
            4,
            "sum(O_OL_CNT) = count(ORDER-LINE)",
            db.districts,
            (key, row) -> inDistrict.is(key, stated.get(key))),
        verdict(
            6,
            "O_OL_CNT = count(ORDER-LINE)",
            db.orders,
            (key, row) -> inOrder.is(key, row.lineCount())),
        verdict(
            7,
            "OL_DELIVERY_D is null just if O_CARRIER_ID is",
            db.orderLines,
            this::agreesWithOrder));
  }

  private List<Verdict> balances() {
    Sums<CustomerKey> paid = new Sums<>();
    db.history.forEach(
        (key, row) ->
            paid.add(
                new CustomerKey(key.warehouse(), key.district(), key.customer()), row.amount()));
    Sums<CustomerKey> billed = new Sums<>();
    db.orderLines.forEach(
        (key, line) -> {
          Order order = db.orders.get(orderOf(key));
          if (order != null && line.delivered() != null) {
            billed.add(
                new CustomerKey(key.warehouse(), key.district(), order.customer()), line.amount());
          }
        });
    return List.of(
        verdict(
            10,
            "C_BALANCE = sum(delivered OL_AMOUNT) - sum(H_AMOUNT)",
            db.customers,
            (key, row) -> billed.is(key, row.balance().add(paid.get(key)))),
        verdict(
            12,
            "C_BALANCE + C_YTD_PAYMENT = sum(delivered OL_AMOUNT)",
            db.customers,
            (key, row) -> billed.is(key, row.balance().add(row.paidYearToDate()))));
  }

  private boolean endsAt(DistrictKey key, int last) {
    return orders(key).getMax() == last
        && (newOrders(key).getCount() == 0 || newOrders(key).getMax() == last);
  }

  private static boolean hasNoGaps(IntSummaryStatistics numbers) {
    return numbers.getCount() == 0
        || numbers.getMax() - numbers.getMin() + 1L == numbers.getCount();
  }

  private boolean agreesWithOrder(OrderLineKey key, OrderLine line) {
    Order order = db.orders.get(orderOf(key));
    return order != null && (order.carrier() == null) == (line.delivered() == null);
  }

  private IntSummaryStatistics orders(DistrictKey key) {
    return orderNumbers.getOrDefault(key, new IntSummaryStatistics());
  }

  private IntSummaryStatistics newOrders(DistrictKey key) {
    return newOrderNumbers.getOrDefault(key, new IntSummaryStatistics());
  }

  private static Map<DistrictKey, IntSummaryStatistics> numbersByDistrict(Set<OrderKey> keys) {
    return keys.stream()
        .collect(
            Collectors.groupingBy(
                Consistency::districtOf, Collectors.summarizingInt(OrderKey::order)));
  }

  private static DistrictKey districtOf(OrderKey key) {
    return new DistrictKey(key.warehouse(), key.district());
  }

  private static OrderKey orderOf(OrderLineKey key) {
    return new OrderKey(key.warehouse(), key.district(), key.order());
  }

  private static <K, V> Verdict verdict(
      int number, String condition, Map<K, V> rows, BiPredicate<K, V> holds) {
    List<String> violations =
        rows.entrySet().stream()
            .filter(row -> !holds.test(row.getKey(), row.getValue()))
            .map(row -> String.valueOf(row.getKey()))
            .toList();
    return new Verdict(number, condition, rows.size(), violations);
  }

  /** A sum for each key, which starts at zero. */
  private static final class Sums<K> {
    private final Map<K, BigDecimal> sums = new HashMap<>();

    void add(K key, BigDecimal amount) {
      sums.merge(key, amount, BigDecimal::add);
    }

    void add(K key, long count) {
      add(key, BigDecimal.valueOf(count));
    }

    BigDecimal get(K key) {
      return sums.getOrDefault(key, BigDecimal.ZERO);
    }

    boolean is(K key, BigDecimal amount) {
      return get(key).compareTo(amount) == 0;
    }

    boolean is(K key, long count) {
      return is(key, BigDecimal.valueOf(count));
    }
  }
}
