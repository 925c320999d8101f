package io.flinktsp.benchmarks.sql;

import static io.flinktsp.examples.workloads.Results.fold;
import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.tpcc.Call;
import io.flinktsp.benchmarks.tpcc.TpccResults;
import io.flinktsp.examples.tpcc.Population;
import io.flinktsp.examples.tpcc.Request;
import io.flinktsp.examples.workloads.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * TPC-C on SQLite, in this process and in WAL mode. It has no stored procedures, so the logic is
 * here, on prepared statements. Each method returns what {@link TpccResults} makes of the answer.
 */
public final class SqliteTpcc implements Client<Call> {
  private static final long serialVersionUID = 1L;
  private static final int REQUESTS_PER_COMMIT = 1_024;
  private static final String DISTRICT = " WHERE w = ? AND d = ?";
  private static final String CUSTOMER = DISTRICT + " AND c = ?";
  private static final String ORDER = DISTRICT + " AND o = ?";

  private final Population population;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private transient @Nullable Connection database;

  public SqliteTpcc(Population population) {
    this.population = population;
  }

  @Override
  public Connection open() throws SQLException, IOException {
    // The JVM's temporary folder is removed after the run.
    database =
        DriverManager.getConnection(
            "jdbc:sqlite:%s?journal_mode=WAL&synchronous=OFF&locking_mode=EXCLUSIVE&cache_size=-2000000&temp_store=MEMORY&jdbc.get_generated_keys=false"
                .formatted(Files.createTempFile("tpcc", ".db")));
    Scripts.execute(database, "PRAGMA wal_autocheckpoint = 100000");
    TpccRows.create(database, population, "WITHOUT ROWID", "WITHOUT ROWID");
    return database;
  }

  @Override
  public long[] run(Connection connection, List<Call> calls) throws SQLException {
    long[] results = new long[calls.size()];
    for (int at = 0; at < results.length; at++) {
      results[at] = run(calls.get(at).request(), calls.get(at).index());
    }
    connection.commit();
    return results;
  }

  @Override
  public int batchSize() {
    return REQUESTS_PER_COMMIT;
  }

  private long run(@Nullable Request request, long now) throws SQLException {
    if (request instanceof Request.NewOrder order) {
      return newOrder(order, now);
    } else if (request instanceof Request.Payment payment) {
      return payment(payment, now);
    } else if (request instanceof Request.OrderStatus status) {
      return orderStatus(status.customer());
    } else if (request instanceof Request.Delivery delivery) {
      return delivery(delivery.warehouse(), delivery.carrier(), now);
    }
    return request instanceof Request.StockLevel level ? stockLevel(level) : 0;
  }

  private long newOrder(Request.NewOrder request, long now) throws SQLException {
    int w = request.customer().warehouse();
    int d = request.customer().district();
    int c = request.customer().customer();
    // Looking the items up first saves a savepoint for the one order in a hundred that fails.
    List<long[]> items = new ArrayList<>();
    for (Request.Line line : request.lines()) {
      items.add(
          numbers("SELECT price, instr(data, 'ORIGINAL') > 0 FROM item WHERE i = ?", line.item()));
      if (items.get(items.size() - 1).length == 0) {
        return Workload.REJECTED;
      }
    }
    long[] head =
        numbers(
            "SELECT next_order, 10000 + h.tax + t.tax, 10000 - discount, length(last) FROM warehouse h, district t, customer c"
                + " WHERE h.w = ?1 AND t.w = ?1 AND t.d = ?2 AND c.w = ?1 AND c.d = ?2 AND c.c = ?3",
            w,
            d,
            c);
    long o = head[0];
    update("UPDATE district SET next_order = next_order + 1" + DISTRICT, w, d);
    long sum = 0;
    long left = 0;
    long brands = 0;
    int local = 1;
    for (int n = 0; n < items.size(); n++) {
      Request.Line line = request.lines().get(n);
      int remote = line.supplyWarehouse() == w ? 0 : 1;
      long amount = line.quantity() * items.get(n)[0];
      long quantity;
      String info;
      try (ResultSet stock =
          query(
              "SELECT quantity, substr(info, 24 * ? - 23, 24), instr(data, 'ORIGINAL') > 0 FROM stock WHERE w = ? AND i = ?",
              d,
              line.supplyWarehouse(),
              line.item())) {
        stock.next();
        quantity = stock.getLong(1) - line.quantity();
        info = stock.getString(2);
        brands += stock.getLong(3) & items.get(n)[1];
      }
      quantity += quantity < 10 ? 91 : 0;
      update(
          "UPDATE stock SET quantity = ?, ytd = ytd + ?, orders = orders + 1, remote_orders = remote_orders + ? WHERE w = ? AND i = ?",
          quantity,
          line.quantity(),
          remote,
          line.supplyWarehouse(),
          line.item());
      update(
          "INSERT INTO order_line VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)",
          w,
          d,
          o,
          n + 1,
          line.item(),
          line.supplyWarehouse(),
          line.quantity(),
          amount,
          info);
      sum += amount;
      left += quantity;
      local &= 1 - remote;
    }
    update(
        "INSERT INTO orders VALUES (?, ?, ?, ?, ?, NULL, ?, ?)",
        w,
        d,
        o,
        c,
        now,
        items.size(),
        local);
    update("INSERT INTO new_order VALUES (?, ?, ?)", w, d, o);
    long total = (sum * head[1] * head[2] + 50_000_000) / 100_000_000;
    return fold(fold(fold(o, total), left), brands + head[3]);
  }

  private long payment(Request.Payment request, long now) throws SQLException {
    int w = request.district().warehouse();
    int d = request.district().district();
    int cw = request.customer().warehouse();
    int cd = request.customer().district();
    long c = customer(request.customer());
    long amount = TpccResults.cents(request.amount());
    update("UPDATE warehouse SET ytd = ytd + ? WHERE w = ?", amount, w);
    update("UPDATE district SET ytd = ytd + ?" + DISTRICT, amount, w, d);
    String names;
    long addresses;
    try (ResultSet site =
        query(
            "SELECT h.name || '    ' || t.name, length(h.address) + length(t.address) FROM warehouse h, district t WHERE h.w = ?1 AND t.w = ?1 AND t.d = ?2",
            w,
            d)) {
      site.next();
      names = site.getString(1);
      addresses = site.getLong(2);
    }
    update(
        "UPDATE customer SET balance = balance - ?1, ytd = ytd + ?1, payments = payments + 1"
            + CUSTOMER,
        amount,
        cw,
        cd,
        c);
    long[] payer =
        numbers("SELECT balance, length(address), bad_credit FROM customer" + CUSTOMER, cw, cd, c);
    String note = "";
    if (payer[2] == 1) {
      note = c + " " + cd + " " + cw + " " + d + " " + w + " " + request.amount() + "|";
      update("UPDATE customer SET data = substr(? || data, 1, 500)" + CUSTOMER, note, cw, cd, c);
    }
    update(
        "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)", cw, cd, c, w, d, now, amount, names);
    return fold(fold(c, Math.abs(payer[0])), note.length() + addresses + payer[1]);
  }

  private long orderStatus(Request.CustomerQuery query) throws SQLException {
    int w = query.warehouse();
    int d = query.district();
    long c = customer(query);
    long balance = numbers("SELECT balance FROM customer" + CUSTOMER, w, d, c)[0];
    long[] order =
        numbers(
            "SELECT o, carrier FROM orders INDEXED BY orders_by_customer"
                + CUSTOMER
                + " ORDER BY o DESC LIMIT 1",
            w,
            d,
            c);
    long lines =
        numbers(
            "SELECT sum(amount + i + (delivered IS NOT NULL)) FROM order_line" + ORDER,
            w,
            d,
            order[0])[0];
    return fold(fold(fold(Math.abs(balance), order[0]), order[1]), lines);
  }

  private long delivery(int w, int carrier, long now) throws SQLException {
    long delivered = 0;
    for (int d = 1; d <= 10; d++) {
      for (long o : numbers("SELECT o FROM new_order" + DISTRICT + " ORDER BY o LIMIT 1", w, d)) {
        update("DELETE FROM new_order" + ORDER, w, d, o);
        update("UPDATE orders SET carrier = ?" + ORDER, carrier, w, d, o);
        update("UPDATE order_line SET delivered = ?" + ORDER, now, w, d, o);
        update(
            "UPDATE customer SET deliveries = deliveries + 1, balance = balance + (SELECT sum(amount) FROM order_line WHERE w = ?1 AND d = ?2 AND o = ?3)"
                + " WHERE w = ?1 AND d = ?2 AND c = (SELECT c FROM orders WHERE w = ?1 AND d = ?2 AND o = ?3)",
            w,
            d,
            o);
        delivered += o;
      }
    }
    return delivered;
  }

  private long stockLevel(Request.StockLevel request) throws SQLException {
    int w = request.district().warehouse();
    int d = request.district().district();
    long next = numbers("SELECT next_order FROM district" + DISTRICT, w, d)[0];
    return numbers(
        "SELECT count(DISTINCT l.i) FROM order_line l CROSS JOIN stock s"
            + " WHERE l.w = ?1 AND l.d = ?2 AND l.o >= ?3 - 20 AND l.o < ?3 AND s.w = ?1 AND s.i = l.i AND s.quantity < ?4",
        w,
        d,
        next,
        request.threshold())[0];
  }

  private long customer(Request.CustomerQuery query) throws SQLException {
    Integer number = query.number();
    if (number != null) {
      return number;
    }
    long[] namesakes =
        numbers(
            "SELECT c FROM customer" + DISTRICT + " AND last = ? ORDER BY first, c",
            query.warehouse(),
            query.district(),
            requireNonNull(query.lastName()));
    return namesakes[(namesakes.length - 1) / 2];
  }

  /** Returns the columns of all rows, one after another. */
  private long[] numbers(String sql, Object... values) throws SQLException {
    LongStream.Builder numbers = LongStream.builder();
    try (ResultSet rows = query(sql, values)) {
      while (rows.next()) {
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
          numbers.add(rows.getLong(column));
        }
      }
    }
    return numbers.build().toArray();
  }

  private ResultSet query(String sql, Object... values) throws SQLException {
    return bind(sql, values).executeQuery();
  }

  private void update(String sql, Object... values) throws SQLException {
    bind(sql, values).executeUpdate();
  }

  private PreparedStatement bind(String sql, Object[] values) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = requireNonNull(database).prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int at = 0; at < values.length; at++) {
      statement.setObject(at + 1, values[at]);
    }
    return statement;
  }
}
