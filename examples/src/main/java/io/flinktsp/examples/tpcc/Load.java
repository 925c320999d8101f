package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS;
import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS_BY_NAME;
import static io.flinktsp.examples.tpcc.Tables.DISTRICTS;
import static io.flinktsp.examples.tpcc.Tables.DISTRICT_TOTALS;
import static io.flinktsp.examples.tpcc.Tables.HISTORY;
import static io.flinktsp.examples.tpcc.Tables.ITEMS;
import static io.flinktsp.examples.tpcc.Tables.NEW_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.NEXT_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS_BY_CUSTOMER;
import static io.flinktsp.examples.tpcc.Tables.ORDER_LINES;
import static io.flinktsp.examples.tpcc.Tables.STOCK;
import static io.flinktsp.examples.tpcc.Tables.WAREHOUSES;
import static io.flinktsp.examples.tpcc.Tables.WAREHOUSE_TOTALS;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes the population into the tables, with a transaction for each part. */
public final class Load {
  private Load() {}

  /** Returns the function that writes one part. */
  public static TransactionFunction<Population.Part, Outcome<Population.Part, Void>> function(
      Population population) {
    return TransactionFunction.named("load", Population.Part.class)
        .preProcess(Load::declare)
        .procedure(
            (part, tx) -> {
              Database rows = new Database();
              population.fill(rows, part);
              Mirror.ALL.forEach(mirror -> mirror.copyToTable(rows, tx));
            });
  }

  private static void declare(Population.Part part, Keys keys) {
    int w = part.warehouse();
    switch (part.kind()) {
      case CATALOG ->
          IntStream.rangeClosed(part.from(), part.to()).forEach(item -> keys.write(ITEMS, item));
      case SITE -> {
        keys.write(WAREHOUSES, w).write(WAREHOUSE_TOTALS, w).writePartition(NEXT_ORDERS, w);
        IntStream.rangeClosed(part.from(), part.to())
            .mapToObj(d -> new Schema.DistrictKey(w, d))
            .forEach(district -> keys.write(DISTRICTS, district).write(DISTRICT_TOTALS, district));
      }
      case SHELVES -> keys.writePartition(STOCK, w);
      case SALES ->
          Stream.of(
                  CUSTOMERS,
                  CUSTOMERS_BY_NAME,
                  HISTORY,
                  ORDERS,
                  ORDERS_BY_CUSTOMER,
                  NEW_ORDERS,
                  ORDER_LINES)
              .forEach(table -> keys.writePartition(table, w));
    }
  }
}
