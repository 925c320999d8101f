package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS;
import static io.flinktsp.examples.tpcc.Tables.DISTRICTS;
import static io.flinktsp.examples.tpcc.Tables.DISTRICT_TOTALS;
import static io.flinktsp.examples.tpcc.Tables.HISTORY;
import static io.flinktsp.examples.tpcc.Tables.WAREHOUSES;
import static io.flinktsp.examples.tpcc.Tables.WAREHOUSE_TOTALS;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.tpcc.Schema.Credit;
import io.flinktsp.examples.tpcc.Schema.Customer;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.District;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import io.flinktsp.examples.tpcc.Schema.History;
import io.flinktsp.examples.tpcc.Schema.HistoryKey;
import io.flinktsp.examples.tpcc.Schema.Warehouse;
import java.math.BigDecimal;
import java.time.Instant;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Books a customer's payment at a district, which may be another warehouse's (2.5.2). */
public final class Payment {
  public static final TransactionFunction<Request.Payment, Outcome<Request.Payment, Answer.Payment>>
      FUNCTION =
          TransactionFunction.named("payment", Request.Payment.class)
              .preProcess(Payment::declare)
              .procedure(TypeInformation.of(Answer.Payment.class), Payment::run);

  private static final int DATA_KEPT = 500;
  private static final int DATA_SHOWN = 200;

  private Payment() {}

  private static void declare(Request.Payment request, Keys keys) {
    keys.orderBy(request.id())
        .read(WAREHOUSES, request.district().warehouse())
        .read(DISTRICTS, request.district())
        .add(WAREHOUSE_TOTALS, request.district().warehouse())
        .add(DISTRICT_TOTALS, request.district())
        .writePartition(CUSTOMERS, request.customer().warehouse())
        .writePartition(HISTORY, request.customer().warehouse());
    Customers.declare(request.customer(), keys);
  }

  private static Answer.Payment run(Request.Payment request, Transaction tx) {
    DistrictKey paidAt = request.district();
    BigDecimal amount = request.amount();
    Instant now = Instant.ofEpochMilli(tx.timestamp());

    Warehouse warehouse = tx.get(WAREHOUSES, paidAt.warehouse());
    District district = tx.get(DISTRICTS, paidAt);
    tx.add(WAREHOUSE_TOTALS, paidAt.warehouse(), amount);
    tx.add(DISTRICT_TOTALS, paidAt, amount);

    CustomerKey key = Customers.find(request.customer(), tx);
    Customer before = tx.get(CUSTOMERS, key);
    boolean badCredit = before.profile().credit() == Credit.BAD;
    Customer after =
        new Customer(
            before.profile(),
            before.balance().subtract(amount),
            before.paidYearToDate().add(amount),
            before.payments() + 1,
            before.deliveries(),
            badCredit ? head(note(key, request) + before.data(), DATA_KEPT) : before.data());
    tx.put(CUSTOMERS, key, after);
    tx.put(
        HISTORY,
        new HistoryKey(key.warehouse(), key.district(), key.customer(), after.payments()),
        new History(paidAt, now, amount, warehouse.name() + "    " + district.name()));

    return new Answer.Payment(
        now,
        paidAt,
        warehouse.address(),
        district.address(),
        key,
        after.profile(),
        amount,
        after.balance(),
        badCredit ? head(after.data(), DATA_SHOWN) : null);
  }

  private static String note(CustomerKey payer, Request.Payment request) {
    DistrictKey paidAt = request.district();
    return "%s %s %s %s %s %s|"
        .formatted(
            payer.customer(),
            payer.district(),
            payer.warehouse(),
            paidAt.district(),
            paidAt.warehouse(),
            request.amount());
  }

  private static String head(String text, int length) {
    return text.substring(0, Math.min(length, text.length()));
  }
}
