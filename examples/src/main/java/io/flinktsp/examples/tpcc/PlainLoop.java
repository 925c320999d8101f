package io.flinktsp.examples.tpcc;

import static java.util.Objects.requireNonNull;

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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The five transactions once more, on one thread and the JDK's maps. It is what a job's results are
 * compared with, so it shares only the records with the functions, and nothing with the library.
 */
public final class PlainLoop {
  private final Database db;

  /** Runs on a database, which it changes. */
  public PlainLoop(Database db) {
    this.db = db;
  }

  /** Runs a request at its timestamp. Requests must come in the order of their numbers. */
  public Answer run(Request request) {
    Instant now = Instant.ofEpochMilli(Terminals.timestamp(request.id()));
    if (request instanceof Request.NewOrder order) {
      return newOrder(order, now);
    } else if (request instanceof Request.Payment payment) {
      return payment(payment, now);
    } else if (request instanceof Request.OrderStatus status) {
      return orderStatus(status);
    } else if (request instanceof Request.Delivery delivery) {
      return delivery(delivery, now);
    }
    return stockLevel((Request.StockLevel) request);
  }

  private Answer newOrder(Request.NewOrder request, Instant now) {
    int w = request.customer().warehouse();
    int d = request.customer().district();
    int c = request.customer().customer();
    District district = row(db.districts, new DistrictKey(w, d));
    Profile buyer = row(db.customers, request.customer()).profile();
    int o = row(db.nextOrders, new DistrictKey(w, d));
    // A map cannot roll back, so the items are checked before anything is written.
    for (Request.Line line : request.lines()) {
      if (!db.items.containsKey(line.item())) {
        return new Answer.RolledBack(
            "Item number is not valid: order "
                + o
                + " of "
                + buyer.name().last()
                + ", credit "
                + buyer.credit());
      }
    }

    List<Answer.Line> shown = new ArrayList<>();
    BigDecimal sum = BigDecimal.ZERO;
    boolean allLocal = true;
    for (Request.Line line : request.lines()) {
      Answer.Line supplied = supply(line, new OrderLineKey(w, d, o, shown.size() + 1));
      shown.add(supplied);
      sum = sum.add(supplied.amount());
      allLocal &= line.supplyWarehouse() == w;
    }
    db.nextOrders.put(new DistrictKey(w, d), o + 1);
    db.orders.put(new OrderKey(w, d, o), new Order(c, now, null, shown.size(), allLocal));
    db.newOrders.put(new OrderKey(w, d, o), true);
    db.ordersByCustomer.put(new CustomerOrderKey(w, d, c, o), true);

    BigDecimal warehouseTax = row(db.warehouses, w).tax();
    BigDecimal net = sum.subtract(sum.multiply(buyer.discount()));
    BigDecimal total = net.add(net.multiply(warehouseTax.add(district.tax())));
    return new Answer.NewOrder(
        request.customer(),
        buyer.name().last(),
        buyer.credit(),
        buyer.discount(),
        warehouseTax,
        district.tax(),
        o,
        now,
        shown,
        total.setScale(2, RoundingMode.HALF_UP));
  }

  private Answer.Line supply(Request.Line line, OrderLineKey key) {
    int from = line.supplyWarehouse();
    int wanted = line.quantity();
    Item item = row(db.items, line.item());
    Stock old = row(db.stock, new StockKey(from, line.item()));
    int left =
        old.quantity() >= wanted + 10 ? old.quantity() - wanted : old.quantity() - wanted + 91;
    db.stock.put(
        new StockKey(from, line.item()),
        new Stock(
            left,
            old.districtInfo(),
            old.yearToDate() + wanted,
            old.orders() + 1,
            from == key.warehouse() ? old.remoteOrders() : old.remoteOrders() + 1,
            old.data()));
    BigDecimal amount = BigDecimal.valueOf(wanted).multiply(item.price());
    db.orderLines.put(
        key,
        new OrderLine(
            line.item(), from, null, wanted, amount, old.districtInfo().get(key.district() - 1)));
    boolean brand = item.data().contains("ORIGINAL") && old.data().contains("ORIGINAL");
    return new Answer.Line(
        from, line.item(), item.name(), wanted, left, brand, item.price(), amount);
  }

  private Answer payment(Request.Payment request, Instant now) {
    DistrictKey at = request.district();
    BigDecimal amount = request.amount();
    Warehouse w = row(db.warehouses, at.warehouse());
    District d = row(db.districts, at);
    CustomerKey key = customer(request.customer());
    Customer c = row(db.customers, key);

    String data = c.data();
    String shown = null;
    if (c.profile().credit() == Credit.BAD) {
      StringBuilder text = new StringBuilder();
      for (int number :
          List.of(key.customer(), key.district(), key.warehouse(), at.district(), at.warehouse())) {
        text.append(number).append(' ');
      }
      text.append(amount).append('|').append(data);
      data = text.length() > 500 ? text.substring(0, 500) : text.toString();
      shown = data.substring(0, 200);
    }
    BigDecimal balance = c.balance().subtract(amount);
    db.warehouseTotals.merge(at.warehouse(), amount, BigDecimal::add);
    db.districtTotals.merge(at, amount, BigDecimal::add);
    db.customers.put(
        key,
        new Customer(
            c.profile(),
            balance,
            c.paidYearToDate().add(amount),
            c.payments() + 1,
            c.deliveries(),
            data));
    db.history.put(
        new HistoryKey(key.warehouse(), key.district(), key.customer(), c.payments() + 1),
        new History(at, now, amount, w.name() + " ".repeat(4) + d.name()));
    return new Answer.Payment(
        now, at, w.address(), d.address(), key, c.profile(), amount, balance, shown);
  }

  private Answer orderStatus(Request.OrderStatus request) {
    CustomerKey key = customer(request.customer());
    int w = key.warehouse();
    int d = key.district();
    Customer customer = row(db.customers, key);
    int o =
        requireNonNull(
                db.ordersByCustomer.floorKey(
                    new CustomerOrderKey(w, d, key.customer(), Integer.MAX_VALUE)))
            .order();
    Order order = row(db.orders, new OrderKey(w, d, o));
    List<Answer.LineStatus> lines = new ArrayList<>();
    for (int n = 1; n <= order.lineCount(); n++) {
      OrderLine line = row(db.orderLines, new OrderLineKey(w, d, o, n));
      lines.add(
          new Answer.LineStatus(
              line.supplyWarehouse(),
              line.item(),
              line.quantity(),
              line.amount(),
              line.delivered()));
    }
    return new Answer.OrderStatus(
        key,
        customer.profile().name(),
        customer.balance(),
        o,
        order.entered(),
        order.carrier(),
        lines);
  }

  private Answer delivery(Request.Delivery request, Instant now) {
    int w = request.warehouse();
    List<OrderKey> delivered = new ArrayList<>();
    List<Integer> skipped = new ArrayList<>();
    for (int d = 1; d <= 10; d++) {
      OrderKey key = db.newOrders.ceilingKey(new OrderKey(w, d, 0));
      if (key == null || key.warehouse() != w || key.district() != d) {
        skipped.add(d);
        continue;
      }
      delivered.add(key);
      db.newOrders.remove(key);
      Order o = row(db.orders, key);
      db.orders.put(
          key,
          new Order(o.customer(), o.entered(), request.carrier(), o.lineCount(), o.allLocal()));
      CustomerKey buyer = new CustomerKey(w, d, o.customer());
      Customer c = row(db.customers, buyer);
      BigDecimal balance = c.balance();
      for (int n = 1; n <= o.lineCount(); n++) {
        OrderLineKey lineKey = new OrderLineKey(w, d, key.order(), n);
        OrderLine line = row(db.orderLines, lineKey);
        db.orderLines.put(
            lineKey,
            new OrderLine(
                line.item(),
                line.supplyWarehouse(),
                now,
                line.quantity(),
                line.amount(),
                line.districtInfo()));
        balance = balance.add(line.amount());
      }
      db.customers.put(
          buyer,
          new Customer(
              c.profile(),
              balance,
              c.paidYearToDate(),
              c.payments(),
              c.deliveries() + 1,
              c.data()));
    }
    return new Answer.Delivery(w, request.carrier(), delivered, skipped);
  }

  private Answer stockLevel(Request.StockLevel request) {
    int w = request.district().warehouse();
    int d = request.district().district();
    int next = row(db.nextOrders, request.district());
    Set<Integer> low = new HashSet<>();
    for (int o = next - 20; o < next; o++) {
      int lines = row(db.orders, new OrderKey(w, d, o)).lineCount();
      for (int n = 1; n <= lines; n++) {
        int item = row(db.orderLines, new OrderLineKey(w, d, o, n)).item();
        if (row(db.stock, new StockKey(w, item)).quantity() < request.threshold()) {
          low.add(item);
        }
      }
    }
    return new Answer.StockLevel(request.district(), request.threshold(), low.size());
  }

  private CustomerKey customer(Request.CustomerQuery query) {
    int w = query.warehouse();
    int d = query.district();
    String last = query.lastName();
    if (last == null) {
      return new CustomerKey(w, d, requireNonNull(query.number()));
    }
    List<CustomerNameKey> found =
        new ArrayList<>(
            db.customersByName
                .subMap(
                    new CustomerNameKey(w, d, last, "", 0),
                    new CustomerNameKey(w, d, last + '\0', "", 0))
                .keySet());
    int position = (int) Math.ceil(found.size() / 2.0);
    return new CustomerKey(w, d, found.get(position - 1).customer());
  }

  private static <K, V> V row(Map<K, V> table, K key) {
    return requireNonNull(table.get(key));
  }
}
