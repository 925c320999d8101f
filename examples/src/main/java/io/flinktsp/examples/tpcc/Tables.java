package io.flinktsp.examples.tpcc;

import io.flinktsp.api.Table;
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
import io.flinktsp.examples.tpcc.Schema.Stock;
import io.flinktsp.examples.tpcc.Schema.StockKey;
import io.flinktsp.examples.tpcc.Schema.Warehouse;
import java.math.BigDecimal;
import java.util.List;

/**
 * The specification's nine tables, and two indexes. All but the items lie with their warehouse. A
 * table whose keys say everything holds {@code true}.
 */
public final class Tables {
  public static final Table<Integer, Item> ITEMS =
      Table.of("items", Integer.class, Item.class).asReference();
  public static final Table<Integer, Warehouse> WAREHOUSES =
      Table.of("warehouses", Integer.class, Warehouse.class).asReference();
  public static final Table<DistrictKey, District> DISTRICTS =
      Table.of("districts", DistrictKey.class, District.class).asReference();
  public static final Table<Integer, BigDecimal> WAREHOUSE_TOTALS =
      Table.of("warehouse-totals", Integer.class, BigDecimal.class).asCounter();
  public static final Table<DistrictKey, BigDecimal> DISTRICT_TOTALS =
      Table.of("district-totals", DistrictKey.class, BigDecimal.class).asCounter();
  public static final Table<DistrictKey, Integer> NEXT_ORDERS =
      byWarehouse("next-orders", DistrictKey.class, Integer.class);
  public static final Table<CustomerKey, Customer> CUSTOMERS =
      byWarehouse("customers", CustomerKey.class, Customer.class);
  public static final Table<CustomerNameKey, Boolean> CUSTOMERS_BY_NAME =
      byWarehouse("customers-by-name", CustomerNameKey.class, Boolean.class);
  public static final Table<HistoryKey, History> HISTORY =
      byWarehouse("history", HistoryKey.class, History.class);
  public static final Table<OrderKey, Order> ORDERS =
      byWarehouse("orders", OrderKey.class, Order.class);
  public static final Table<CustomerOrderKey, Boolean> ORDERS_BY_CUSTOMER =
      byWarehouse("orders-by-customer", CustomerOrderKey.class, Boolean.class);
  public static final Table<OrderKey, Boolean> NEW_ORDERS =
      byWarehouse("new-orders", OrderKey.class, Boolean.class);
  public static final Table<OrderLineKey, OrderLine> ORDER_LINES =
      byWarehouse("order-lines", OrderLineKey.class, OrderLine.class);
  public static final Table<StockKey, Stock> STOCK =
      byWarehouse("stock", StockKey.class, Stock.class);

  private Tables() {}

  /** Returns all eleven. */
  public static List<Table<?, ?>> all() {
    return Mirror.ALL.stream().<Table<?, ?>>map(Mirror::table).toList();
  }

  private static <K, V> Table<K, V> byWarehouse(String name, Class<K> key, Class<V> value) {
    return Table.of(name, key, value).partitionedBy("warehouse");
  }
}
