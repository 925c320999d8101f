package io.flinktsp.benchmarks.sql;

import io.flinktsp.benchmarks.transfers.Transfer;
import io.flinktsp.benchmarks.transfers.Transfers;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** {@link Transfers} on PostgreSQL. It remembers no ids. */
public record PostgresTransfers(Transfers transfers, int port) implements Client<Transfer> {
  @Override
  public Connection open() throws SQLException, IOException {
    Connection database = Postgres.connect(port);
    Scripts.execute(database, Scripts.read("transfers.sql"));
    return database;
  }

  @Override
  public long[] run(Connection database, List<Transfer> batch) throws SQLException {
    batch.forEach(transfer -> transfers.pay());
    return Postgres.run(
        database,
        batch.stream().map(transfer -> transfer.from().bank()).toArray(String[]::new),
        batch.stream().map(transfer -> transfer.from().number()).toArray(String[]::new),
        batch.stream().map(transfer -> transfer.to().bank()).toArray(String[]::new),
        batch.stream().map(transfer -> transfer.to().number()).toArray(String[]::new),
        batch.stream()
            .mapToLong(transfer -> transfer.amount().movePointRight(2).longValueExact())
            .toArray());
  }

  @Override
  public int batchSize() {
    return Postgres.BATCH_SIZE;
  }
}
