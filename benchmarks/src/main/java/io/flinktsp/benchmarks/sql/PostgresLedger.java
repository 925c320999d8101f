package io.flinktsp.benchmarks.sql;

import io.flinktsp.benchmarks.baselines.Baselines;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Streaming Ledger on PostgreSQL. */
public record PostgresLedger(Cost cost, int port) implements Client<Request> {
  @Override
  public Connection open() throws SQLException, IOException {
    Connection database = Postgres.connect(port);
    Scripts.execute(database, Scripts.read("ledger.sql"));
    return database;
  }

  @Override
  public long[] run(Connection database, List<Request> requests) throws SQLException {
    requests.forEach(request -> Baselines.pay(cost, request));
    return Postgres.run(
        database,
        requests.stream()
            .mapToLong(request -> request.isDeposit() ? -1 : request.fromAccount())
            .toArray(),
        requests.stream().mapToLong(Request::fromAsset).toArray(),
        requests.stream().mapToLong(Request::toAccount).toArray(),
        requests.stream().mapToLong(Request::toAsset).toArray(),
        requests.stream().mapToLong(Request::money).toArray(),
        requests.stream().mapToLong(Request::units).toArray());
  }

  @Override
  public int batchSize() {
    return Postgres.BATCH_SIZE;
  }
}
