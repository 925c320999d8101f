package io.flinktsp.examples.tpcc;

import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a terminal enters for each of the five transactions. */
public sealed interface Request {
  /** Returns the request's number, which orders the requests that have one timestamp. */
  long id();

  record NewOrder(long id, CustomerKey customer, List<Line> lines) implements Request {}

  /** A payment at a district, which need not be the customer's. */
  record Payment(long id, DistrictKey district, CustomerQuery customer, BigDecimal amount)
      implements Request {}

  record OrderStatus(long id, CustomerQuery customer) implements Request {}

  record Delivery(long id, int warehouse, int carrier) implements Request {}

  record StockLevel(long id, DistrictKey district, int threshold) implements Request {}

  /** One line of a new order. */
  record Line(int item, int supplyWarehouse, int quantity) {}

  /** Asks for a customer by number or, if that is null, by last name. */
  record CustomerQuery(
      int warehouse, int district, @Nullable Integer number, @Nullable String lastName) {}
}
