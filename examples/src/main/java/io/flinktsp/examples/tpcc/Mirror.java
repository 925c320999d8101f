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

import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.java.tuple.Tuple2;

/** A table, and the map that holds its rows in a {@link Database}. */
record Mirror<K, V>(Table<K, V> table, Function<Database, Map<K, V>> map) {
  static final List<Mirror<?, ?>> ALL =
      List.of(
          new Mirror<>(ITEMS, db -> db.items),
          new Mirror<>(WAREHOUSES, db -> db.warehouses),
          new Mirror<>(DISTRICTS, db -> db.districts),
          new Mirror<>(WAREHOUSE_TOTALS, db -> db.warehouseTotals),
          new Mirror<>(DISTRICT_TOTALS, db -> db.districtTotals),
          new Mirror<>(NEXT_ORDERS, db -> db.nextOrders),
          new Mirror<>(CUSTOMERS, db -> db.customers),
          new Mirror<>(CUSTOMERS_BY_NAME, db -> db.customersByName),
          new Mirror<>(HISTORY, db -> db.history),
          new Mirror<>(ORDERS, db -> db.orders),
          new Mirror<>(ORDERS_BY_CUSTOMER, db -> db.ordersByCustomer),
          new Mirror<>(NEW_ORDERS, db -> db.newOrders),
          new Mirror<>(ORDER_LINES, db -> db.orderLines),
          new Mirror<>(STOCK, db -> db.stock));

  void copyToTable(Database db, Transaction tx) {
    map.apply(db).forEach((key, value) -> tx.put(table, key, value));
  }

  void addToMap(Database db, Tuple2<?, ?> row) {
    map.apply(db)
        .put(
            table.keyType().getTypeClass().cast(row.f0),
            table.valueType().getTypeClass().cast(row.f1));
  }
}
