package io.flinktsp.examples.tpcc;

import io.flinktsp.examples.tpcc.Schema.Address;
import io.flinktsp.examples.tpcc.Schema.Credit;
import io.flinktsp.examples.tpcc.Schema.CustomerKey;
import io.flinktsp.examples.tpcc.Schema.DistrictKey;
import io.flinktsp.examples.tpcc.Schema.Name;
import io.flinktsp.examples.tpcc.Schema.OrderKey;
import io.flinktsp.examples.tpcc.Schema.Profile;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a terminal's screen shows after each of the five transactions. */
public sealed interface Answer {
  /** The screen of clause 2.4.3. */
  record NewOrder(
      CustomerKey customer,
      String lastName,
      Credit credit,
      BigDecimal discount,
      BigDecimal warehouseTax,
      BigDecimal districtTax,
      int order,
      Instant entered,
      List<Line> lines,
      BigDecimal total)
      implements Answer {}

  /** A line of a new order, with the stock that it left and whether the item is a brand's. */
  record Line(
      int supplyWarehouse,
      int item,
      String name,
      int quantity,
      int stockLeft,
      boolean brand,
      BigDecimal price,
      BigDecimal amount) {}

  /** A new order that named an unused item. In a job this is a rejected outcome. */
  record RolledBack(String reason) implements Answer {}

  /** The screen of clause 2.5.3. Only a customer with bad credit has data on it. */
  record Payment(
      Instant date,
      DistrictKey district,
      Address warehouseAddress,
      Address districtAddress,
      CustomerKey customer,
      Profile profile,
      BigDecimal amount,
      BigDecimal balance,
      @Nullable String data)
      implements Answer {}

  /** The screen of clause 2.6.3. */
  record OrderStatus(
      CustomerKey customer,
      Name name,
      BigDecimal balance,
      int order,
      Instant entered,
      @Nullable Integer carrier,
      List<LineStatus> lines)
      implements Answer {}

  record LineStatus(
      int supplyWarehouse,
      int item,
      int quantity,
      BigDecimal amount,
      @Nullable Instant delivered) {}

  /** The entry in the result file of clause 2.7.2, as the screen shows only the request. */
  record Delivery(
      int warehouse, int carrier, List<OrderKey> delivered, List<Integer> skippedDistricts)
      implements Answer {}

  /** The screen of clause 2.8.3. */
  record StockLevel(DistrictKey district, int threshold, long lowStock) implements Answer {}
}
