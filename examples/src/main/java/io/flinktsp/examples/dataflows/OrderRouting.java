package io.flinktsp.examples.dataflows;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The order routing of the S-Store paper. A FIX order first holds its cost out of the buyer's
 * power. That commit triggers the choice of a venue. The venue's report names only the order, so a
 * follow-up hands the money of a failed one back.
 */
public final class OrderRouting {
  /** A new order, with its price in cents. */
  public record Order(
      long time, String id, String customer, String symbol, long quantity, long price) {}

  /** A venue's word on an order. */
  public record Report(long time, String order, boolean filled) {}

  /** An order that waits for its report. */
  public record Placed(String customer, String symbol, long cents, String venue) {}

  /** Money that goes to a customer's buying power. */
  public record Credit(long time, String customer, long cents) {}

  static final Table<String, Long> BUYING_POWER =
      Table.of("buying power", Types.STRING, Types.LONG)
          .withDefault(0L)
          .withInvariant(cents -> cents >= 0, "too little buying power");
  static final Table<String, Placed> ORDERS = Table.of("orders", String.class, Placed.class);

  /** By symbol and venue, the orders filled less those that failed. */
  static final Table<String, Long> HISTORY =
      Table.of("history", Types.STRING, Types.LONG).withDefault(0L).unpartitioned();

  private static final List<String> VENUES = List.of("ARCA", "BATS", "NYSE");

  /** Results in the new buying power. */
  static final TransactionFunction<Credit, Outcome<Credit, Long>> CREDIT =
      TransactionFunction.named("credit", Credit.class)
          .preProcess((credit, keys) -> keys.write(BUYING_POWER, credit.customer))
          .operations(
              Types.LONG,
              (credit, ops) ->
                  ops.modify(BUYING_POWER, credit.customer, cents -> cents + credit.cents));

  /** Results in the venue with the best record for the symbol. */
  static final TransactionFunction<Order, Outcome<Order, String>> SELECT_VENUE =
      TransactionFunction.named("select venue", Order.class)
          .interior()
          .procedure(
              Types.STRING,
              (order, tx) -> {
                String venue =
                    Collections.max(
                        VENUES,
                        Comparator.comparing(name -> tx.get(HISTORY, order.symbol + "/" + name)));
                tx.put(
                    ORDERS,
                    order.id,
                    new Placed(order.customer, order.symbol, costOf(order), venue));
                return venue;
              });

  static final TransactionFunction<Order, Outcome<Order, Void>> CHECK_AND_DEBIT =
      TransactionFunction.named("check and debit", Order.class)
          .preProcess(
              (order, keys) ->
                  keys.write(BUYING_POWER, order.customer).write(ORDERS, order.id).readAll(HISTORY))
          .triggers(SELECT_VENUE)
          .procedure(
              (order, tx) -> {
                if (order.quantity <= 0 || order.price <= 0) {
                  tx.abort("the quantity and the price must be positive");
                } else if (tx.find(ORDERS, order.id).isPresent()) {
                  tx.abort("an order with this id is open");
                }
                tx.put(
                    BUYING_POWER,
                    order.customer,
                    tx.get(BUYING_POWER, order.customer) - costOf(order));
                tx.emit(SELECT_VENUE, order);
              });

  static final TransactionFunction<Report, Outcome<Report, Void>> UPDATE_ORDER =
      TransactionFunction.named("update order", Report.class)
          .preProcess((report, keys) -> keys.write(ORDERS, report.order).writeAll(HISTORY))
          .schedules(CREDIT, Duration.ZERO)
          .procedure(
              (report, tx) -> {
                Placed order = tx.find(ORDERS, report.order).orElse(null);
                if (order == null) {
                  tx.abort("no such order is open");
                  return;
                }
                String record = order.symbol + "/" + order.venue;
                tx.put(HISTORY, record, tx.get(HISTORY, record) + (report.filled ? 1 : -1));
                tx.delete(ORDERS, report.order);
                if (!report.filled) {
                  tx.schedule(
                      CREDIT, new Credit(report.time, order.customer, order.cents), Duration.ZERO);
                }
              });

  private OrderRouting() {}

  /** Runs the three streams on shared tables. */
  public static TransactionalOperator runOn(
      DataStream<Credit> credits, DataStream<Order> orders, DataStream<Report> reports) {
    return TransactionalOperator.builder("routing")
        .tables(BUYING_POWER, ORDERS, HISTORY)
        .input(credits, CREDIT)
        .input(orders, CHECK_AND_DEBIT)
        .input(reports, UPDATE_ORDER)
        .build();
  }

  private static long costOf(Order order) {
    return Math.multiplyExact(order.quantity, order.price);
  }
}
