package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS;
import static io.flinktsp.examples.tpcc.Tables.DISTRICTS;
import static io.flinktsp.examples.tpcc.Tables.ITEMS;
import static io.flinktsp.examples.tpcc.Tables.NEW_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.NEXT_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS_BY_CUSTOMER;
import static io.flinktsp.examples.tpcc.Tables.ORDER_LINES;
import static io.flinktsp.examples.tpcc.Tables.STOCK;
import static io.flinktsp.examples.tpcc.Tables.WAREHOUSES;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.CustomerOrderKey;
import io.flinktsp.examples.tpcc.Schema.District;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import io.flinktsp.examples.tpcc.Schema.Item;
import io.flinktsp.examples.tpcc.Schema.Order;
import io.flinktsp.examples.tpcc.Schema.OrderKey;
import io.flinktsp.examples.tpcc.Schema.OrderLine;
import io.flinktsp.examples.tpcc.Schema.OrderLineKey;
import io.flinktsp.examples.tpcc.Schema.Profile;
import io.flinktsp.examples.tpcc.Schema.Stock;
import io.flinktsp.examples.tpcc.Schema.StockKey;
import io.flinktsp.examples.tpcc.Schema.Warehouse;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Enters an order under its district's next number, and takes its items from stock (2.4.2). */
public final class NewOrder {
  public static final TransactionFunction<
          Request.NewOrder, Outcome<Request.NewOrder, Answer.NewOrder>>
      FUNCTION =
          TransactionFunction.named("new-order", Request.NewOrder.class)
              .preProcess(NewOrder::declare)
              .procedure(TypeInformation.of(Answer.NewOrder.class), NewOrder::run);

  private static final int LEAST_STOCK = 10;
  private static final int RESTOCK = 91;
  private static final String BRAND = "ORIGINAL";

  private NewOrder() {}

  private static void declare(Request.NewOrder request, Keys keys) {
    CustomerKey customer = request.customer();
    int w = customer.warehouse();
    DistrictKey district = new DistrictKey(w, customer.district());
    keys.orderBy(request.id())
        .read(WAREHOUSES, w)
        .read(DISTRICTS, district)
        .write(NEXT_ORDERS, district)
        .read(CUSTOMERS, customer)
        // The keys of the new rows hold the order's number, which is not known yet.
        .writePartition(ORDERS, w)
        .writePartition(ORDERS_BY_CUSTOMER, w)
        .writePartition(NEW_ORDERS, w)
        .writePartition(ORDER_LINES, w);
    for (Request.Line line : request.lines()) {
      keys.read(ITEMS, line.item()).write(STOCK, new StockKey(line.supplyWarehouse(), line.item()));
    }
  }

  private static Answer.@Nullable NewOrder run(Request.NewOrder request, Transaction tx) {
    CustomerKey customer = request.customer();
    int w = customer.warehouse();
    int d = customer.district();
    Instant now = Instant.ofEpochMilli(tx.timestamp());
    Warehouse warehouse = tx.get(WAREHOUSES, w);
    Profile profile = tx.get(CUSTOMERS, customer).profile();

    DistrictKey districtKey = new DistrictKey(w, d);
    District district = tx.get(DISTRICTS, districtKey);
    int o = tx.get(NEXT_ORDERS, districtKey);
    tx.put(NEXT_ORDERS, districtKey, o + 1);

    OrderKey order = new OrderKey(w, d, o);
    boolean allLocal = request.lines().stream().allMatch(line -> line.supplyWarehouse() == w);
    tx.put(
        ORDERS, order, new Order(customer.customer(), now, null, request.lines().size(), allLocal));
    tx.put(ORDERS_BY_CUSTOMER, new CustomerOrderKey(w, d, customer.customer(), o), true);
    tx.put(NEW_ORDERS, order, true);

    List<Answer.Line> lines = new ArrayList<>();
    for (Request.Line line : request.lines()) {
      Optional<Item> item = tx.find(ITEMS, line.item());
      if (item.isEmpty()) {
        return tx.abort(
            "Item number is not valid: order %s of %s, credit %s"
                .formatted(o, profile.name().last(), profile.credit()));
      }
      lines.add(enterLine(tx, new OrderLineKey(w, d, o, lines.size() + 1), line, item.get()));
    }

    BigDecimal total =
        lines.stream()
            .map(Answer.Line::amount)
            .reduce(BigDecimal.ZERO, BigDecimal::add)
            .multiply(BigDecimal.ONE.subtract(profile.discount()))
            .multiply(BigDecimal.ONE.add(warehouse.tax()).add(district.tax()))
            .setScale(2, RoundingMode.HALF_UP);
    return new Answer.NewOrder(
        customer,
        profile.name().last(),
        profile.credit(),
        profile.discount(),
        warehouse.tax(),
        district.tax(),
        o,
        now,
        lines,
        total);
  }

  private static Answer.Line enterLine(
      Transaction tx, OrderLineKey key, Request.Line line, Item item) {
    StockKey stockKey = new StockKey(line.supplyWarehouse(), line.item());
    Stock stock = tx.get(STOCK, stockKey);
    int left = stock.quantity() - line.quantity();
    if (left < LEAST_STOCK) {
      left += RESTOCK;
    }
    boolean remote = line.supplyWarehouse() != key.warehouse();
    tx.put(
        STOCK,
        stockKey,
        new Stock(
            left,
            stock.districtInfo(),
            stock.yearToDate() + line.quantity(),
            stock.orders() + 1,
            stock.remoteOrders() + (remote ? 1 : 0),
            stock.data()));

    BigDecimal amount = item.price().multiply(BigDecimal.valueOf(line.quantity()));
    String info = stock.districtInfo().get(key.district() - 1);
    tx.put(
        ORDER_LINES,
        key,
        new OrderLine(line.item(), line.supplyWarehouse(), null, line.quantity(), amount, info));

    boolean brand = item.data().contains(BRAND) && stock.data().contains(BRAND);
    return new Answer.Line(
        line.supplyWarehouse(),
        line.item(),
        item.name(),
        line.quantity(),
        left,
        brand,
        item.price(),
        amount);
  }
}
