package io.flinktsp.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.Prerequisites;
import io.flinktsp.internal.sql.ExpressionsTest;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.table.api.ExplainDetail;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(180)
class CatalogITCase {
  private static final String BANK =
      """
      CREATE CATALOG bank WITH ('type' = 'tsp', 'tsp.workers' = '1');
      CREATE TABLE bank.`default`.accounts (id STRING PRIMARY KEY NOT ENFORCED, balance BIGINT NOT NULL)
        WITH ('default.balance' = '100', 'check.short' = 'balance >= 0', 'snapshot.every' = '1 s');
      CREATE TABLE bank.`default`.pay (src STRING, dst STRING, amount BIGINT, ts TIMESTAMP_LTZ(3)) WITH ('transaction' = '
        UPDATE accounts SET balance = balance - :amount WHERE id = :src;
        UPDATE accounts SET balance = balance + :amount WHERE id = :dst;
        SELECT balance INTO :rest FROM accounts WHERE id = :src;
        RETURN :rest');
      CREATE TABLE bank.`default`.sweep (ts TIMESTAMP_LTZ(3)) WITH ('transaction' = 'DELETE FROM accounts WHERE balance = 0');
      """;

  @TempDir Path folder;

  @Test
  void theBankOfTheDesignEqualsASerialRunOnTwoShards() throws Exception {
    Path script = Prerequisites.shared("sql/bank.sql");
    SqlSession session =
        new SqlSession(
            folder, "execution.checkpointing.interval", "200 ms", "parallelism.default", "2");
    Random random = new Random(1);
    Map<String, BigDecimal> balances = new TreeMap<>();
    List<String> lines = new ArrayList<>();
    List<String> outcomes = new ArrayList<>();
    for (int id = 0; id < 3_000; id++) {
      String from = "a" + random.nextInt(30);
      String to = "a" + random.nextInt(30);
      BigDecimal amount = BigDecimal.valueOf(random.nextInt(-300, 9_000), 2);
      lines.add("%d,%d,%s,%s,%s".formatted(id / 3 * 3, id, from, to, amount));
      outcomes.add("+I[%d, %s]".formatted(id, transfer(balances, from, to, amount)));
    }
    Collections.swap(lines, 3, 4);
    session.source(
        "transfers",
        "id BIGINT, src STRING, dst STRING, amount DECIMAL(18,2)",
        "",
        lines.toArray(String[]::new));
    session.sink("outcomes", "id BIGINT, status STRING, reason STRING");
    session.sink("balances", "id STRING, balance DECIMAL(18,2), PRIMARY KEY (id) NOT ENFORCED");
    session.sink("snapshots", "`second` BIGINT, id STRING, balance DECIMAL(18,2)");

    session.run(Files.readString(script));

    assertThat(Collecting.rowsOf("outcomes")).containsExactlyInAnyOrderElementsOf(outcomes);
    Map<String, BigDecimal> last = new TreeMap<>();
    Collecting.rowsOf("balances").stream()
        .map(row -> row.split("[\\[\\], ]+", -1))
        .forEach(row -> last.put(row[1], new BigDecimal(row[2])));
    assertThat(last).isEqualTo(balances);
    assertThat(Collecting.rowsOf("snapshots").stream().filter(row -> row.startsWith("+I[2,")))
        .containsExactlyInAnyOrderElementsOf(
            balances.entrySet().stream()
                .map(row -> "+I[2, %s, %s]".formatted(row.getKey(), row.getValue()))
                .toList());
  }

  @Test
  void twoTransactionsGiveResultsChangesAndTotalsThatNeverDip() throws Exception {
    SqlSession session = new SqlSession(folder);
    session.source(
        "payments",
        "src STRING, dst STRING, amount BIGINT",
        "",
        "100,ann,bob,100",
        "1100,ann,bob,1",
        "2100,bob,cy,50");
    session.source("nights", "x INT", "", "1500,0");
    session.sink("outcomes", "status STRING, reason STRING, rest BIGINT");
    session.sink("balances", "id STRING, balance BIGINT");
    session.sink("totals", "until STRING, total BIGINT, accounts BIGINT");

    session.run(
        BANK
            + """
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO bank.`default`.pay SELECT src, dst, amount, ts FROM payments;
              INSERT INTO bank.`default`.sweep SELECT ts FROM nights;
              INSERT INTO outcomes SELECT status, reason, rest FROM bank.`default`.`pay$outcomes`;
              INSERT INTO balances SELECT * FROM bank.`default`.accounts;
              INSERT INTO totals SELECT DATE_FORMAT(window_end, 'ss'), SUM(balance), COUNT(*)
                FROM TABLE(TUMBLE(TABLE bank.`default`.`accounts$snapshots`, DESCRIPTOR(as_of), INTERVAL '1' SECOND))
                GROUP BY window_start, window_end;
            END;
            """);

    assertThat(Collecting.rowsOf("outcomes"))
        .containsExactly(
            "+I[COMMITTED, null, 0]", "+I[REJECTED, short, null]", "+I[COMMITTED, null, 150]");
    assertThat(Collecting.rowsOf("balances"))
        .containsExactly(
            "+I[ann, 0]",
            "+I[bob, 200]",
            "-D[ann, 0]",
            "-U[bob, 200]",
            "+U[bob, 150]",
            "+I[cy, 150]");
    assertThat(Collecting.rowsOf("totals"))
        .containsExactly("+I[01, 200, 2]", "+I[02, 200, 1]", "+I[03, 300, 2]");
    assertThat(session.query("SELECT * FROM bank.`default`.`sweep$plan`"))
        .containsExactly(
            "+I[null, null, null, nothing, line 1: the WHERE has no whole key, and the table has no partitions]",
            "+I[1, accounts, scan, nothing, the WHERE has no whole key, and the table has no partitions]");
  }

  @Test
  void bothRowsOfAnUpdateAreOneTransaction() throws Exception {
    SqlSession session = new SqlSession(folder);
    Files.writeString(
        folder.resolve("orders.json"),
        """
        {"op":"c","before":null,"after":{"id":1,"item":"pen","qty":8},"ts_ms":1000}
        {"op":"u","before":{"id":1,"item":"pen","qty":8},"after":{"id":1,"item":"pen","qty":9},"ts_ms":2000}
        {"op":"u","before":{"id":1,"item":"pen","qty":9},"after":{"id":1,"item":"ink","qty":11},"ts_ms":3000}
        {"op":"d","before":{"id":1,"item":"pen","qty":9},"after":null,"ts_ms":4000}
        """);
    session.sink("outcomes", "op STRING, was INT, qty INT, status STRING");
    session.sink("levels", "item STRING, rest INT");

    session.run(
        """
        CREATE CATALOG shop WITH ('type' = 'tsp', 'order' = 'arrival');
        USE CATALOG shop;
        CREATE TABLE orders (id INT, item STRING, qty INT) WITH ('connector' = 'filesystem', 'format' = 'debezium-json', 'path' = '%s');
        CREATE TEMPORARY FUNCTION twice AS '%s';
        CREATE TABLE stock (item STRING PRIMARY KEY NOT ENFORCED, rest INT) WITH ('default.rest' = '10', 'check.sold out' = 'rest >= 0');
        CREATE TABLE reserve (id INT, item STRING, qty INT) WITH ('changelog' = 'true', 'transaction' = '
          UPDATE stock SET rest = rest + :before.qty WHERE item = twice(:before.item);
          UPDATE stock SET rest = rest - :after.qty WHERE item = twice(:after.item)');
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO reserve SELECT * FROM orders;
          INSERT INTO default_catalog.default_database.outcomes SELECT op, o.before.qty, o.after.qty, status FROM `reserve$outcomes` AS o;
          INSERT INTO default_catalog.default_database.levels SELECT * FROM stock;
        END;
        """
            .formatted(session.uriOf("orders.json"), ExpressionsTest.Twice.class.getName()));

    assertThat(Collecting.rowsOf("outcomes"))
        .containsExactly(
            "+I[INSERT, null, 8, COMMITTED]",
            "+I[UPDATE, 8, 9, COMMITTED]",
            "+I[UPDATE, 9, 11, REJECTED]",
            "+I[DELETE, 9, null, COMMITTED]");
    assertThat(Collecting.rowsOf("levels"))
        .containsExactly(
            "+I[penpen, 2]", "-U[penpen, 2]", "+U[penpen, 1]", "-U[penpen, 1]", "+U[penpen, 10]");
    assertThatThrownBy(
            () ->
                session.tables.explainSql(
                    "INSERT INTO reserve SELECT * FROM orders UNION ALL SELECT id + 1, item, qty FROM orders"))
        .hasStackTraceContaining("could get the two rows of an update apart");
  }

  @Test
  void aRowThatExpiresLeavesTheChangelog() throws Exception {
    SqlSession session = new SqlSession(folder);
    session.source("clicks", "id INT", "", "0,1", "500,1", "2000,1");
    session.sink("live", "id INT, hits INT");

    session.run(
        """
        CREATE CATALOG web WITH ('type' = 'tsp');
        CREATE TABLE web.`default`.visits (id INT PRIMARY KEY NOT ENFORCED, hits INT) WITH ('default.hits' = '0', 'expiry' = '1 s');
        CREATE TABLE web.`default`.click (id INT, ts TIMESTAMP_LTZ(3)) WITH ('transaction' = 'UPDATE visits SET hits = hits + 1 WHERE id = :id');
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO web.`default`.click SELECT id, ts FROM clicks;
          INSERT INTO live SELECT * FROM web.`default`.visits;
        END;
        """);

    assertThat(Collecting.rowsOf("live"))
        .containsExactly("+I[1, 1]", "-U[1, 1]", "+U[1, 2]", "-D[1, 2]", "+I[1, 1]", "-D[1, 1]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT * FROM bank.`default`.accounts; # Read it in a statement set
          EXECUTE STATEMENT SET BEGIN INSERT INTO balances SELECT * FROM bank.`default`.accounts; INSERT INTO bank.`default`.sweep SELECT ts FROM payments; END; # after all INSERTs that feed
          EXECUTE STATEMENT SET BEGIN INSERT INTO bank.`default`.sweep SELECT ts FROM payments; INSERT INTO balances SELECT src, rest FROM bank.`default`.`pay$outcomes`; END; # no INSERT of the statement set feeds 'pay'
          SELECT * FROM bank.`default`.pay; # Read `pay$outcomes`
          INSERT INTO bank.`default`.accounts VALUES ('a', 1); # Only a transaction changes a table
          INSERT INTO bank.`default`.sweep VALUES (NOW()); # is fed no time attribute
          INSERT INTO bank.`default`.pay SELECT src, dst, 1, ts FROM payments; # CAST each column
          INSERT INTO bank.`default`.sweep SELECT MAX(ts) FROM payments; # 'changelog' = 'true'
          SELECT * FROM bank.`default`.`accounts$savepoint`; # OPTIONS('path'
          CREATE CATALOG other WITH ('type' = 'tsp', 'shard' = '2'); # unknown option 'shard'
          CREATE CATALOG other WITH ('type' = 'tsp', 'shards' = '0'); # tsp.shards is 0
          CREATE TABLE bank.`default`.t (x INT); # needs a PRIMARY KEY
          CREATE TABLE bank.`default`.t (x INT) WITH ('transaction' = 'UPDATE'); # line 1, column 7
          """)
  void aMisuseIsRefusedWithItsRemedyAndLeavesNothingBehind(String statement, String message)
      throws IOException {
    SqlSession session = new SqlSession(folder);
    session.source("payments", "src STRING, dst STRING, amount BIGINT", "");
    session.sink("balances", "id STRING, balance BIGINT");
    session.start(BANK);

    assertThatThrownBy(() -> session.start(statement)).hasStackTraceContaining(message);
    assertThat(
            session.tables.explainSql(
                "INSERT INTO bank.`default`.pay SELECT src, dst, amount, ts FROM payments",
                ExplainDetail.JSON_EXECUTION_PLAN))
        .contains("bank: shard", "bank: tail")
        .doesNotContain("merger");
  }

  private static String transfer(
      Map<String, BigDecimal> balances, String from, String to, BigDecimal amount) {
    if (amount.signum() <= 0) {
      return "REJECTED, not_positive";
    }
    BigDecimal opening = new BigDecimal("100.00");
    BigDecimal fee =
        balances.getOrDefault(from, opening).compareTo(BigDecimal.valueOf(150)) > 0
            ? amount.divide(BigDecimal.valueOf(3), 2, RoundingMode.HALF_UP)
            : BigDecimal.ZERO;
    Map<String, BigDecimal> after = new HashMap<>(balances);
    after.put(from, after.getOrDefault(from, opening).subtract(amount).subtract(fee));
    after.put(to, after.getOrDefault(to, opening).add(amount));
    after.put("fees", after.getOrDefault("fees", opening).add(fee));
    if (after.get(from).signum() < 0) {
      return "REJECTED, insufficient funds";
    }
    balances.putAll(after);
    return "COMMITTED, null";
  }
}
