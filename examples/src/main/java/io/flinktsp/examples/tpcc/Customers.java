package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS_BY_NAME;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Transaction;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.CustomerNameKey;
import java.util.List;
import java.util.Map;

/** Finds the customer of a payment or of a question about an order. */
final class Customers {
  private Customers() {}

  /** Declares what {@link #find} reads. */
  static void declare(Request.CustomerQuery query, Keys keys) {
    if (query.number() == null) {
      keys.readPartition(CUSTOMERS_BY_NAME, query.warehouse());
    }
  }

  /** Of several customers with the last name, takes the middle one by first name (2.5.2.2). */
  static CustomerKey find(Request.CustomerQuery query, Transaction tx) {
    int w = query.warehouse();
    int d = query.district();
    Integer number = query.number();
    if (number != null) {
      return new CustomerKey(w, d, number);
    }
    List<CustomerNameKey> namesakes =
        tx.range(CUSTOMERS_BY_NAME, w, d, query.lastName()).stream()
            .map(Map.Entry::getKey)
            .toList();
    if (namesakes.isEmpty()) {
      throw new IllegalArgumentException("No customer matches " + query);
    }
    return new CustomerKey(w, d, namesakes.get((namesakes.size() - 1) / 2).customer());
  }
}
