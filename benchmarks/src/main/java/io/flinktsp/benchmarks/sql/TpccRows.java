package io.flinktsp.benchmarks.sql;

import static io.flinktsp.benchmarks.tpcc.TpccResults.cents;
import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.examples.tpcc.Database;
import io.flinktsp.examples.tpcc.Population;
import io.flinktsp.examples.tpcc.Schema;
import io.flinktsp.examples.tpcc.Tables;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Writes the population into the tables of {@code tpcc-tables.sql}. */
final class TpccRows {
  private static final int ROWS_PER_BATCH = 10_000;

  private final Connection database;
  private final Database rows;

  private TpccRows(Connection database, Database rows) {
    this.database = database;
    this.rows = rows;
  }

  /** Takes the options of tables whose rows are never updated, and of the others. */
  static void create(Connection database, Population population, String fixed, String updated)
      throws SQLException, IOException {
    database.setAutoCommit(false);
    Scripts.execute(
        database,
        Scripts.read("tpcc-tables.sql").replace("{fixed}", fixed).replace("{updated}", updated));
    new TpccRows(database, population.database()).insertAll();
    Scripts.execute(database, "ANALYZE");
    database.commit();
  }

  private void insertAll() throws SQLException {
    insert(
        "item",
        Tables.ITEMS,
        (i, item) -> row(i, item.image(), item.name(), cents(item.price()), item.data()));
    insert(
        "warehouse",
        Tables.WAREHOUSES,
        (w, it) ->
            row(
                w,
                it.name(),
                text(it.address()),
                rate(it.tax()),
                cents(valueOf(Tables.WAREHOUSE_TOTALS, w))));
    insert(
        "district",
        Tables.DISTRICTS,
        (key, it) ->
            row(
                key.warehouse(),
                key.district(),
                it.name(),
                text(it.address()),
                rate(it.tax()),
                cents(valueOf(Tables.DISTRICT_TOTALS, key)),
                valueOf(Tables.NEXT_ORDERS, key)));
    insert("customer", Tables.CUSTOMERS, TpccRows::customer);
    insert(
        "history",
        Tables.HISTORY,
        (key, it) ->
            row(
                key.warehouse(),
                key.district(),
                key.customer(),
                it.paidAt().warehouse(),
                it.paidAt().district(),
                millis(it.date()),
                cents(it.amount()),
                it.data()));
    insert(
        "orders",
        Tables.ORDERS,
        (key, it) ->
            row(
                key.warehouse(),
                key.district(),
                key.order(),
                it.customer(),
                millis(it.entered()),
                it.carrier(),
                it.lineCount(),
                it.allLocal() ? 1 : 0));
    insert(
        "new_order",
        Tables.NEW_ORDERS,
        (key, it) -> row(key.warehouse(), key.district(), key.order()));
    insert(
        "order_line",
        Tables.ORDER_LINES,
        (key, it) ->
            row(
                key.warehouse(),
                key.district(),
                key.order(),
                key.number(),
                it.item(),
                it.supplyWarehouse(),
                millis(it.delivered()),
                it.quantity(),
                cents(it.amount()),
                it.districtInfo()));
    insert(
        "stock",
        Tables.STOCK,
        (key, it) ->
            row(
                key.warehouse(),
                key.item(),
                it.quantity(),
                it.yearToDate(),
                it.orders(),
                it.remoteOrders(),
                String.join("", it.districtInfo()),
                it.data()));
  }

  private static @Nullable Object[] customer(Schema.CustomerKey key, Schema.Customer customer) {
    Schema.Profile profile = customer.profile();
    return row(
        key.warehouse(),
        key.district(),
        key.customer(),
        profile.name().first(),
        profile.name().middle(),
        profile.name().last(),
        text(profile.address()),
        profile.phone(),
        millis(profile.since()),
        profile.credit() == Schema.Credit.BAD ? 1 : 0,
        cents(profile.creditLimit()),
        rate(profile.discount()),
        cents(customer.balance()),
        cents(customer.paidYearToDate()),
        customer.payments(),
        customer.deliveries(),
        customer.data());
  }

  /** Inserts in the order of the keys, which lead the columns, so that neighbours share pages. */
  private <K, V> void insert(
      String name, Table<K, V> table, BiFunction<K, V, @Nullable Object[]> columns)
      throws SQLException {
    List<@Nullable Object[]> all =
        rows.rowsOf(table).entrySet().stream()
            .map(row -> columns.apply(row.getKey(), row.getValue()))
            .sorted(TpccRows::byLeadingNumbers)
            .toList();
    try (PreparedStatement insert =
        database.prepareStatement(
            "INSERT INTO %s VALUES (?%s)".formatted(name, ", ?".repeat(all.get(0).length - 1)))) {
      int count = 0;
      for (@Nullable Object[] row : all) {
        for (int column = 0; column < row.length; column++) {
          insert.setObject(column + 1, row[column]);
        }
        insert.addBatch();
        if (++count % ROWS_PER_BATCH == 0) {
          insert.executeBatch();
        }
      }
      insert.executeBatch();
    }
  }

  private static int byLeadingNumbers(@Nullable Object[] one, @Nullable Object[] other) {
    int order = 0;
    for (int at = 0;
        order == 0
            && at < one.length
            && one[at] instanceof Integer a
            && other[at] instanceof Integer b;
        at++) {
      order = a.compareTo(b);
    }
    return order;
  }

  private static @Nullable Object[] row(@Nullable Object... columns) {
    return columns;
  }

  private static String text(Schema.Address address) {
    return address.street1() + address.street2() + address.city() + address.state() + address.zip();
  }

  private static int rate(BigDecimal rate) {
    return rate.movePointRight(4).intValueExact();
  }

  private static @Nullable Long millis(@Nullable Instant date) {
    return date == null ? null : date.toEpochMilli();
  }

  private <K, V> V valueOf(Table<K, V> table, K key) {
    return requireNonNull(rows.rowsOf(table).get(key));
  }
}
