package io.flinktsp.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
public class SqlBridgeITCase {
  public enum Kind {
    CARD
  }

  public record AccountId(String bank, UUID number) {}

  public record Account(BigDecimal balance, LocalDate day, List<Kind> kinds) {}

  public record Deposit(long time, AccountId to, BigDecimal amount, String status) {}

  private static final AccountId ANN = new AccountId("b", new UUID(0, 1));
  private static final Table<AccountId, Account> ACCOUNTS =
      Table.of("accounts", AccountId.class, Account.class);

  @Test
  void outcomesChangesAndReadingsHaveRealColumns() throws Exception {
    Collecting.clear();
    var deposit =
        TransactionFunction.named("deposit", Deposit.class)
            .preProcess((event, keys) -> keys.write(ACCOUNTS, event.to()))
            .procedure(Types.BIG_DEC, SqlBridgeITCase::deposit);
    var scan =
        ConsistentRead.scan("scan", Account.class)
            .over(ACCOUNTS, (key, row) -> row)
            .every(Duration.ofSeconds(1));
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
    var deposits =
        env.fromData(
                new Deposit(1, ANN, new BigDecimal("1.5"), "new"),
                new Deposit(2, ANN, BigDecimal.ZERO, "new"),
                new Deposit(3, ANN, BigDecimal.ONE, null))
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Deposit>forMonotonousTimestamps()
                    .withTimestampAssigner((event, last) -> event.time()));
    var bank =
        TransactionalOperator.builder("bank")
            .tables(ACCOUNTS)
            .input(deposits, deposit)
            .changes(ACCOUNTS)
            .reads(scan)
            .build();
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    tables.createTemporaryView("outcomes", SqlBridge.outcomes(tables, bank.outcomes(deposit)));
    var changes = SqlBridge.changes(tables, bank.changes(ACCOUNTS));
    tables.createTemporaryView("changes", changes);
    tables.createTemporaryView("readings", SqlBridge.readings(tables, bank.readings(scan)));
    tables.executeSql(
        "CREATE TABLE o (a STRING, b STRING, c STRING, d STRING, e DOUBLE) WITH ('connector' = 'collecting')");
    tables.executeSql(
        "CREATE TABLE c (a STRING, b DOUBLE, c DATE, d STRING) WITH ('connector' = 'collecting')");
    tables.executeSql("CREATE TABLE r (total DOUBLE) WITH ('connector' = 'collecting')");

    tables
        .createStatementSet()
        .addInsertSql(
            "INSERT INTO o SELECT status, reason, event_status, x.`to`.bank, `result` FROM outcomes AS x")
        .addInsertSql("INSERT INTO c SELECT number, balance, `day`, kinds[1] FROM changes")
        .addInsertSql(
            "INSERT INTO r SELECT SUM(balance) FROM TABLE(TUMBLE(TABLE readings, DESCRIPTOR(as_of), INTERVAL '1' SECOND))"
                + " WHERE kind = 'ROW' GROUP BY window_start, window_end")
        .execute()
        .await();

    assertThat(changes.getResolvedSchema().getPrimaryKey().orElseThrow().getColumns())
        .containsExactly("bank", "number");
    assertThat(Collecting.rowsOf("o"))
        .containsExactly(
            "+I[COMMITTED, null, new, b, 1.5]",
            "+I[REJECTED, nothing, new, b, null]",
            "+I[COMMITTED, null, null, b, 2.5]");
    assertThat(Collecting.rowsOf("c"))
        .containsExactly(
            "+I[%s, 1.5, 1970-01-01, CARD]".formatted(ANN.number()),
            "-U[%s, 1.5, 1970-01-01, CARD]".formatted(ANN.number()),
            "+U[%s, 2.5, 1970-01-01, CARD]".formatted(ANN.number()));
    assertThat(Collecting.rowsOf("r")).containsExactly("+I[2.5]");
  }

  private static BigDecimal deposit(Deposit event, Transaction tx) {
    if (event.amount().signum() == 0) {
      return tx.abort("nothing");
    }
    BigDecimal balance =
        tx.find(ACCOUNTS, event.to())
            .map(Account::balance)
            .orElse(BigDecimal.ZERO)
            .add(event.amount());
    tx.put(
        ACCOUNTS,
        event.to(),
        new Account(balance, LocalDate.EPOCH, new ArrayList<>(List.of(Kind.CARD))));
    return balance;
  }
}
