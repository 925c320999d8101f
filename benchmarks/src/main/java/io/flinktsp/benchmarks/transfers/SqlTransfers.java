package io.flinktsp.benchmarks.transfers;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Results;
import java.math.BigDecimal;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;

/** The {@link Transfers} with no ids, written in SQL. */
public final class SqlTransfers {
  private static final Account.Key NOBODY = new Account.Key("", "");

  private static final String PARAMETERS =
      "n BIGINT, from_bank STRING, from_number STRING, to_bank STRING, to_number STRING, amount DECIMAL(18,2), ts TIMESTAMP_LTZ(3)";

  private static final String ACCOUNTS =
      """
      CREATE TABLE bank.`default`.accounts (
        bank STRING, number STRING, balance DECIMAL(18,2) NOT NULL, bookings BIGINT NOT NULL, counterparty STRING NOT NULL,
        PRIMARY KEY (bank, number) NOT ENFORCED)
      WITH ('default.balance' = '1000', 'default.bookings' = '0', 'default.counterparty' = '''''', 'check.short' = 'balance >= 0')
      """;

  private static final String TRANSFER =
      """
      CREATE TABLE bank.`default`.transfer (%s)
      WITH ('transaction' = '
        UPDATE accounts SET balance = balance - :amount, bookings = bookings + 1, counterparty = :to_number
          WHERE bank = :from_bank AND number = :from_number;
        UPDATE accounts SET balance = balance + :amount, bookings = bookings + 1, counterparty = :from_number
          WHERE bank = :to_bank AND number = :to_number;
        SELECT balance, bookings INTO :payer, :paid FROM accounts WHERE bank = :from_bank AND number = :from_number;
        SELECT balance, bookings INTO :payee, :got FROM accounts WHERE bank = :to_bank AND number = :to_number;
        RETURN :payer, :payee, :paid + :got AS bookings')
      """;

  private SqlTransfers() {}

  /** Returns the outcomes. Of its transfer, each has only the index. */
  public static DataStream<Outcome<Transfer, Long>> outcomes(DataStream<Transfer> transfers) {
    StreamTableEnvironment tables =
        StreamTableEnvironment.create(transfers.getExecutionEnvironment());
    LogicalType text = VarCharType.STRING_TYPE;
    Streams streams =
        new Streams(
            "streams",
            transfers.map(
                SqlTransfers::toRow,
                InternalTypeInfo.ofFields(
                    new BigIntType(),
                    text,
                    text,
                    text,
                    text,
                    new DecimalType(18, 2),
                    new LocalZonedTimestampType(3))));
    tables.registerCatalog(streams.getName(), streams);
    tables.useCatalog(streams.getName());
    tables.executeSql(
        "CREATE TABLE transfers (" + PARAMETERS + ", WATERMARK FOR ts AS SOURCE_WATERMARK())");
    tables.executeSql(
        "CREATE TABLE answers (n BIGINT, payer DECIMAL(18,2), payee DECIMAL(18,2), bookings BIGINT, status STRING)");
    tables.executeSql("CREATE CATALOG bank WITH ('type' = 'tsp')");
    tables.executeSql(ACCOUNTS);
    tables.executeSql(TRANSFER.formatted(PARAMETERS));
    tables
        .createStatementSet()
        .addInsertSql("INSERT INTO bank.`default`.transfer SELECT * FROM transfers")
        .addInsertSql(
            "INSERT INTO answers SELECT n, payer, payee, bookings, status FROM bank.`default`.`transfer$outcomes`")
        .attachAsDataStream();
    return streams
        .written()
        .map(SqlTransfers::toOutcome, Outcome.type(transfers.getType(), Types.LONG));
  }

  /** Makes the row that a connector would read. */
  private static RowData toRow(Transfer transfer) {
    return GenericRowData.of(
        transfer.index(),
        StringData.fromString(transfer.from().bank()),
        StringData.fromString(transfer.from().number()),
        StringData.fromString(transfer.to().bank()),
        StringData.fromString(transfer.to().number()),
        DecimalData.fromBigDecimal(transfer.amount(), 18, 2),
        TimestampData.fromEpochMillis(transfer.index()));
  }

  private static Outcome<Transfer, Long> toOutcome(RowData row) {
    long index = row.getLong(0);
    Transfer transfer = new Transfer(index, null, NOBODY, NOBODY, BigDecimal.ZERO);
    return switch (row.getString(4).toString()) {
      case "COMMITTED" ->
          Outcome.committed(
              transfer,
              index,
              Results.fold(Results.fold(centsAt(row, 1), centsAt(row, 2)), row.getLong(3)));
      case "REJECTED" -> Outcome.rejected(transfer, index, Transfer.SHORT);
      default -> throw new IllegalStateException("Transfer " + index + " is " + row.getString(4));
    };
  }

  private static long centsAt(RowData row, int column) {
    return row.getDecimal(column, 18, 2).toUnscaledLong();
  }
}
