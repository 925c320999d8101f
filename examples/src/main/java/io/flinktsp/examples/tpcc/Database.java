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
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The rows of all tables in the JDK's maps, of which only those that need an order are sorted. */
public final class Database {
  private static final Comparator<CustomerNameKey> BY_NAME =
      Comparator.comparingInt(CustomerNameKey::warehouse)
          .thenComparingInt(CustomerNameKey::district)
          .thenComparing(CustomerNameKey::last)
          .thenComparing(CustomerNameKey::first)
          .thenComparingInt(CustomerNameKey::customer);
  private static final Comparator<CustomerOrderKey> BY_CUSTOMER =
      Comparator.comparingInt(CustomerOrderKey::warehouse)
          .thenComparingInt(CustomerOrderKey::district)
          .thenComparingInt(CustomerOrderKey::customer)
          .thenComparingInt(CustomerOrderKey::order);
  private static final Comparator<OrderKey> BY_AGE =
      Comparator.comparingInt(OrderKey::warehouse)
          .thenComparingInt(OrderKey::district)
          .thenComparingInt(OrderKey::order);

  final Map<Integer, Item> items = new HashMap<>();
  final Map<Integer, Warehouse> warehouses = new HashMap<>();
  final Map<DistrictKey, District> districts = new HashMap<>();
  final Map<Integer, BigDecimal> warehouseTotals = new HashMap<>();
  final Map<DistrictKey, BigDecimal> districtTotals = new HashMap<>();
  final Map<DistrictKey, Integer> nextOrders = new HashMap<>();
  final Map<CustomerKey, Customer> customers = new HashMap<>();
  final NavigableMap<CustomerNameKey, Boolean> customersByName = new TreeMap<>(BY_NAME);
  final Map<HistoryKey, History> history = new HashMap<>();
  final Map<OrderKey, Order> orders = new HashMap<>();
  final NavigableMap<CustomerOrderKey, Boolean> ordersByCustomer = new TreeMap<>(BY_CUSTOMER);
  final NavigableMap<OrderKey, Boolean> newOrders = new TreeMap<>(BY_AGE);
  final Map<OrderLineKey, OrderLine> orderLines = new HashMap<>();
  final Map<StockKey, Stock> stock = new HashMap<>();

  Database() {}

  /** Returns the map that stands for one of the {@link Tables}. */
  @SuppressWarnings("unchecked") // A mirror's map has the types of its table.
  public <K, V> Map<K, V> rowsOf(Table<K, V> table) {
    return (Map<K, V>)
        Mirror.ALL.stream()
            .filter(mirror -> mirror.table().equals(table))
            .findFirst()
            .orElseThrow()
            .map()
            .apply(this);
  }
}
