package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS;
import static io.flinktsp.examples.tpcc.Tables.NEW_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDER_LINES;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.tpcc.Schema.Customer;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.Order;
import io.flinktsp.examples.tpcc.Schema.OrderKey;
import io.flinktsp.examples.tpcc.Schema.OrderLine;
import io.flinktsp.examples.tpcc.Schema.OrderLineKey;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Delivers the oldest new order of each district of a warehouse, and bills for it (2.7.4). */
public final class Delivery {
  public static final TransactionFunction<
          Request.Delivery, Outcome<Request.Delivery, Answer.Delivery>>
      FUNCTION =
          TransactionFunction.named("delivery", Request.Delivery.class)
              .preProcess(Delivery::declare)
              .procedure(TypeInformation.of(Answer.Delivery.class), Delivery::run);

  private Delivery() {}

  private static void declare(Request.Delivery request, Keys keys) {
    int w = request.warehouse();
    keys.orderBy(request.id())
        .writePartition(NEW_ORDERS, w)
        .writePartition(ORDERS, w)
        .writePartition(ORDER_LINES, w)
        .writePartition(CUSTOMERS, w);
  }

  private static Answer.Delivery run(Request.Delivery request, Transaction tx) {
    List<OrderKey> delivered = new ArrayList<>();
    List<Integer> skipped = new ArrayList<>();
    for (int d = 1; d <= Schema.DISTRICTS_PER_WAREHOUSE; d++) {
      Optional<OrderKey> oldest =
          tx.range(NEW_ORDERS, request.warehouse(), d).limit(1).stream()
              .findFirst()
              .map(Map.Entry::getKey);
      if (oldest.isPresent()) {
        deliver(tx, oldest.get(), request.carrier());
        delivered.add(oldest.get());
      } else {
        skipped.add(d);
      }
    }
    return new Answer.Delivery(request.warehouse(), request.carrier(), delivered, skipped);
  }

  private static void deliver(Transaction tx, OrderKey key, int carrier) {
    tx.delete(NEW_ORDERS, key);
    Order order = tx.get(ORDERS, key);
    tx.put(
        ORDERS,
        key,
        new Order(order.customer(), order.entered(), carrier, order.lineCount(), order.allLocal()));

    Instant now = Instant.ofEpochMilli(tx.timestamp());
    BigDecimal total = BigDecimal.ZERO;
    for (Map.Entry<OrderLineKey, OrderLine> row :
        tx.range(ORDER_LINES, key.warehouse(), key.district(), key.order()).stream().toList()) {
      OrderLine line = row.getValue();
      tx.put(
          ORDER_LINES,
          row.getKey(),
          new OrderLine(
              line.item(),
              line.supplyWarehouse(),
              now,
              line.quantity(),
              line.amount(),
              line.districtInfo()));
      total = total.add(line.amount());
    }

    CustomerKey customerKey = new CustomerKey(key.warehouse(), key.district(), order.customer());
    Customer customer = tx.get(CUSTOMERS, customerKey);
    tx.put(
        CUSTOMERS,
        customerKey,
        new Customer(
            customer.profile(),
            customer.balance().add(total),
            customer.paidYearToDate(),
            customer.payments(),
            customer.deliveries() + 1,
            customer.data()));
  }
}
