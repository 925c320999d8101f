package io.flinktsp.benchmarks.sql;

import static java.util.Objects.requireNonNullElse;

import io.flinktsp.benchmarks.tpcc.Call;
import io.flinktsp.benchmarks.tpcc.TpccResults;
import io.flinktsp.examples.tpcc.Population;
import io.flinktsp.examples.tpcc.Request;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** TPC-C on PostgreSQL, by the procedures of {@code tpcc-procedures.sql}. */
public record PostgresTpcc(Population population, int port) implements Client<Call> {
  @Override
  public Connection open() throws SQLException, IOException {
    Connection database = Postgres.connect(port);
    // Free space in each page keeps updates out of the indexes.
    TpccRows.create(database, population, "", "WITH (fillfactor = 80)");
    database.setAutoCommit(true);
    Scripts.execute(database, Scripts.read("tpcc-procedures.sql"));
    Scripts.execute(database, "VACUUM");
    return database;
  }

  @Override
  public long[] run(Connection database, List<Call> calls) throws SQLException {
    IntStream.Builder numbers = IntStream.builder();
    calls.forEach(call -> encode(call.request(), numbers));
    return Postgres.run(
        database,
        numbers.build().toArray(),
        calls.stream().map(call -> lastNameIn(call.request())).toArray(String[]::new),
        calls.stream().mapToLong(Call::index).toArray());
  }

  @Override
  public int batchSize() {
    return Postgres.BATCH_SIZE;
  }

  private static void encode(@Nullable Request request, IntStream.Builder out) {
    if (request instanceof Request.NewOrder order) {
      var buyer = order.customer();
      out.add(1)
          .add(3 + 3 * order.lines().size())
          .add(buyer.warehouse())
          .add(buyer.district())
          .add(buyer.customer());
      order
          .lines()
          .forEach(line -> out.add(line.item()).add(line.supplyWarehouse()).add(line.quantity()));
    } else if (request instanceof Request.Payment payment) {
      out.add(2).add(6).add(payment.district().warehouse()).add(payment.district().district());
      encode(payment.customer(), out).add(Math.toIntExact(TpccResults.cents(payment.amount())));
    } else if (request instanceof Request.OrderStatus status) {
      encode(status.customer(), out.add(3).add(3));
    } else if (request instanceof Request.Delivery delivery) {
      out.add(4).add(2).add(delivery.warehouse()).add(delivery.carrier());
    } else if (request instanceof Request.StockLevel level) {
      out.add(5)
          .add(3)
          .add(level.district().warehouse())
          .add(level.district().district())
          .add(level.threshold());
    } else {
      out.add(0).add(0);
    }
  }

  private static IntStream.Builder encode(Request.CustomerQuery query, IntStream.Builder out) {
    return out.add(query.warehouse())
        .add(query.district())
        .add(requireNonNullElse(query.number(), 0));
  }

  private static @Nullable String lastNameIn(@Nullable Request request) {
    if (request instanceof Request.Payment payment) {
      return payment.customer().lastName();
    }
    return request instanceof Request.OrderStatus status ? status.customer().lastName() : null;
  }
}
