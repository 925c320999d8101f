package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS_BY_CUSTOMER;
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
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Shows a customer's latest order (2.6.2). */
public final class OrderStatus {
  public static final TransactionFunction<
          Request.OrderStatus, Outcome<Request.OrderStatus, Answer.OrderStatus>>
      FUNCTION =
          TransactionFunction.named("order-status", Request.OrderStatus.class)
              .preProcess(OrderStatus::declare)
              .procedure(TypeInformation.of(Answer.OrderStatus.class), OrderStatus::run);

  private OrderStatus() {}

  private static void declare(Request.OrderStatus request, Keys keys) {
    int w = request.customer().warehouse();
    keys.orderBy(request.id())
        .readPartition(CUSTOMERS, w)
        .readPartition(ORDERS_BY_CUSTOMER, w)
        .readPartition(ORDERS, w)
        .readPartition(ORDER_LINES, w);
    Customers.declare(request.customer(), keys);
  }

  private static Answer.OrderStatus run(Request.OrderStatus request, Transaction tx) {
    CustomerKey key = Customers.find(request.customer(), tx);
    int w = key.warehouse();
    int d = key.district();
    Customer customer = tx.get(CUSTOMERS, key);

    // Each customer has an order from the start.
    int o =
        tx.range(ORDERS_BY_CUSTOMER, w, d, key.customer()).descending().limit(1).stream()
            .findFirst()
            .orElseThrow()
            .getKey()
            .order();
    Order order = tx.get(ORDERS, new OrderKey(w, d, o));
    List<Answer.LineStatus> lines =
        tx.range(ORDER_LINES, w, d, o).stream().map(row -> statusOf(row.getValue())).toList();
    return new Answer.OrderStatus(
        key,
        customer.profile().name(),
        customer.balance(),
        o,
        order.entered(),
        order.carrier(),
        lines);
  }

  private static Answer.LineStatus statusOf(OrderLine line) {
    return new Answer.LineStatus(
        line.supplyWarehouse(), line.item(), line.quantity(), line.amount(), line.delivered());
  }
}
