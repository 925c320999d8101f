package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.NEXT_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDER_LINES;
import static io.flinktsp.examples.tpcc.Tables.STOCK;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.tpcc.Schema.StockKey;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Counts the items of a district's last 20 orders whose stock is below a threshold (2.8.2). */
public final class StockLevel {
  public static final TransactionFunction<
          Request.StockLevel, Outcome<Request.StockLevel, Answer.StockLevel>>
      FUNCTION =
          TransactionFunction.named("stock-level", Request.StockLevel.class)
              .preProcess(StockLevel::declare)
              .procedure(TypeInformation.of(Answer.StockLevel.class), StockLevel::run);

  private static final int RECENT_ORDERS = 20;

  private StockLevel() {}

  private static void declare(Request.StockLevel request, Keys keys) {
    int w = request.district().warehouse();
    keys.orderBy(request.id())
        .read(NEXT_ORDERS, request.district())
        .readPartition(ORDER_LINES, w)
        .readPartition(STOCK, w);
  }

  private static Answer.StockLevel run(Request.StockLevel request, Transaction tx) {
    int w = request.district().warehouse();
    int next = tx.get(NEXT_ORDERS, request.district());
    long low =
        tx
            .range(ORDER_LINES, w, request.district().district())
            .atLeast(next - RECENT_ORDERS)
            .lessThan(next)
            .stream()
            .map(row -> row.getValue().item())
            .distinct()
            .filter(item -> tx.get(STOCK, new StockKey(w, item)).quantity() < request.threshold())
            .count();
    return new Answer.StockLevel(request.district(), request.threshold(), low);
  }
}
