package io.flinktsp.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.internal.sql.plan.Access;
import io.flinktsp.internal.sql.plan.SqlTransaction;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementsTest {
  static final String[] TABLES = {
    """
    accounts (id STRING PRIMARY KEY NOT ENFORCED, balance DECIMAL(6,2) NOT NULL, note VARCHAR(3))
    WITH ('default.balance' = '100', 'default.note' = 'NULL', 'check.insufficient funds' = 'balance >= 0', 'history' = '1 min')
    """,
    """
    entries (account STRING, n INT, amount DECIMAL(6,2) NOT NULL, kind STRING, PRIMARY KEY (account, n) NOT ENFORCED)
    WITH ('partition-by' = 'account', 'index.by_kind' = 'account, kind')
    """,
    """
    users (id BIGINT PRIMARY KEY NOT ENFORCED, email STRING, city STRING, tags ARRAY<STRING>)
    WITH ('unique.email' = 'email', 'index.city' = 'city, email')
    """,
    "prices (price DECIMAL(4,1), since DATE, label STRING, PRIMARY KEY (price, since) NOT ENFORCED) WITH ('unpartitioned' = 'true')",
    "holds (id INT PRIMARY KEY NOT ENFORCED, amount INT) WITH ('expiry' = '2 s')"
  };

  private static final String FILL =
      """
      INSERT INTO entries VALUES ('a', 1, 10, 'in'), ('a', 2, -2.5, 'out'), ('a', 3, 10, NULL), ('b', 1, 9999, 'in'), ('b', 2, 1, 'in');
      INSERT INTO users VALUES (1, 'ann@x', 'Oslo', ARRAY['new']), (2, NULL, 'Oslo', NULL), (3, NULL, 'Rome', NULL);
      INSERT INTO prices (price, since) VALUES (1.5, DATE '2030-01-01'), (1.6, DATE '2030-01-01'), (-0.1, DATE '2030-01-02');
      """;

  private static Rig rig;

  @BeforeAll
  static void open() {
    rig = new Rig(TABLES);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT id, balance INTO :i, :b FROM accounts WHERE id = :a; RETURN :i, :b # (a, 100.00)
          SELECT COUNT(*) INTO :n FROM accounts WHERE id = :a; RETURN :n # (0)
          SELECT email INTO :e FROM users WHERE id = 9; RETURN :e, ROW_COUNT() AS n # (null, 0)
          UPDATE accounts SET balance = balance - 0.005 - 1 WHERE accounts.id IN (:a, 'b', 'a'); SELECT SUM(balance) INTO :s FROM accounts; RETURN :s # (198.00)
          UPDATE accounts SET balance = -1 WHERE id = :a # REJECTED insufficient funds
          UPDATE accounts SET balance = -1 WHERE id = :a; UPDATE accounts SET balance = DEFAULT WHERE id = :a # COMMITTED
          UPDATE accounts SET balance = NULL WHERE id = :a # REJECTED accounts.balance is null
          UPDATE accounts SET balance = 10000 WHERE id = :a # FAILED java.lang.ArithmeticException: Numeric overflow at line 4, column 31: the value does not fit DECIMAL(6, 2)
          UPDATE accounts SET note = :a || 'bcd' WHERE id = :a # FAILED java.lang.IllegalArgumentException: The value at line 4, column 28 has the length 4, but its column takes 3
          UPDATE users SET city = 'Bern' WHERE id = 9; ASSERT ROW_COUNT() = 1 AS 'no such user' # REJECTED no such user
          ASSERT CAST(NULL AS BOOLEAN) AS unknown # REJECTED unknown
          INSERT INTO users (id) VALUES (1) # REJECTED duplicate key in users
          INSERT INTO users (id) VALUES (NULL) # REJECTED users.id is null
          INSERT INTO users (id, email) VALUES (4, 'ann@x') # REJECTED taken: another row has the value in the unique index 'email'
          INSERT INTO users (id) VALUES (1), (4) ON CONFLICT DO NOTHING; RETURN ROW_COUNT() AS n # (1)
          INSERT INTO entries VALUES (:a, 1, 5, NULL) ON CONFLICT (account, n) DO UPDATE SET amount = amount + excluded.amount; SELECT amount, kind INTO :x, :k FROM entries WHERE account = :a AND n = 1; RETURN :x, :k # (15.00, in)
          UPSERT INTO users (id, city) VALUES (1, 'Bern'); SELECT email, city INTO :e, :c FROM users WHERE id = 1; RETURN :e, :c # (null, Bern)
          SELECT n INTO :n FROM entries WHERE account = :a # FAILED java.lang.IllegalStateException: The SELECT at line 4, column 23 found more than one row. Give it a LIMIT 1, or aggregate.
          SELECT n INTO :n FROM entries WHERE account = :a ORDER BY n DESC LIMIT 1; RETURN :n # (3)
          SELECT ARRAY_AGG(n) INTO :n FROM (SELECT * FROM entries WHERE account = :a ORDER BY amount DESC, kind NULLS LAST LIMIT 2); RETURN :n # ([1, 3])
          SELECT COUNT(kind), COUNT(DISTINCT amount), SUM(amount) * 2, AVG(amount), AVG(n), MIN(kind), MAX(n) INTO :c, :d, :s, :x, :y, :l, :h FROM entries WHERE account = :a; RETURN :c, :d, :s, :x, :y, :l, :h # (2, 2, 35.00, 5.833333, 2, in, 3)
          SELECT COUNT(*), SUM(n) INTO :c, :s FROM entries WHERE account = 'z'; RETURN :c, :s # (0, null)
          SELECT SUM(n + 2147483000) INTO :s FROM entries # FAILED java.lang.ArithmeticException: Numeric overflow at line 4, column 8: the value does not fit INT
          SELECT ARRAY_AGG(n) INTO :n FROM entries WHERE account = :a AND n > 1.5 AND 9999999999 > n; RETURN :n # ([2, 3])
          SELECT COUNT(*) INTO :n FROM entries WHERE CASE WHEN n > 1 AND account = :a AND n < 3 THEN FALSE ELSE TRUE END; RETURN :n # (4)
          SELECT COUNT(*) INTO :n FROM entries WHERE account = :a AND n = 1.4; RETURN :n # (0)
          SELECT ARRAY_AGG(price) INTO :p FROM prices WHERE price > -0.14 AND price < 1.54; RETURN :p # ([-0.1, 1.5])
          SELECT COUNT(*) INTO :n FROM prices WHERE price = 1.50 AND since BETWEEN DATE '2029-01-01' AND DATE '2030-01-01'; RETURN :n # (1)
          SELECT ARRAY_AGG(id) INTO :i FROM users WHERE city = 'Oslo'; RETURN :i # ([2, 1])
          SELECT tags[1] INTO :t FROM users WHERE email = 'ann@x'; RETURN :t # (new)
          DELETE FROM entries WHERE account = :a ORDER BY n LIMIT 2; SELECT MIN(n) INTO :n FROM entries WHERE account = :a; RETURN :n # (3)
          UPDATE entries SET kind = kind || 'x' WHERE account = 'b' AND kind >= 'in'; RETURN ROW_COUNT() AS n # (2)
          IF :a = 'a' THEN RETURN; END IF; ASSERT FALSE AS went_on # ()
          """)
  void aBodyHasItsOutcome(String body, String outcome) {
    assertThat(rig.once("a STRING", FILL + body, "a")).isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          UPDATE accounts SET balance = 1 WHERE :a = id AND balance > 0 # key # rows
          IF :n > 0 THEN SET :k = :a || 'x'; ELSE SET :k = 'y'; END IF; DELETE FROM accounts WHERE id = :k # key # rows
          INSERT INTO prices VALUES (:n, CURRENT_DATE, 'x') # key # rows
          IF :n <> 1 THEN DELETE FROM users WHERE id = 1 / (:n - 1); END IF # key # rows
          SELECT MAX(n) INTO :m FROM entries WHERE account = :a; INSERT INTO entries VALUES (:a, COALESCE(:m, 0) + 1, 1, NULL) # range key # partitions
          DELETE FROM entries WHERE kind = 'in' AND account = :a # index by_kind # partitions
          DELETE FROM prices WHERE label = :a # scan # partitions
          SELECT note INTO :k FROM accounts WHERE id = :a; DELETE FROM accounts WHERE id = :k # key key # nothing
          DELETE FROM users WHERE email = :a # index email # nothing
          DELETE FROM entries WHERE n = 1 # scan # nothing
          DELETE FROM accounts WHERE id = :a OR id = 'b' # scan # nothing
          """)
  void aBodyDeclaresWhatItCanAndThatIsEnough(String body, String paths, String declares) {
    SqlTransaction transaction = rig.compile("a STRING, n INT", body);

    assertThat(transaction.accesses().stream().map(Access::path).collect(Collectors.joining(" ")))
        .isEqualTo(paths);
    assertThat(transaction.decidingAccess().orElseThrow().declares()).hasToString(declares);
    assertThat(transaction.function(null).declaresNothing()).isEqualTo(declares.equals("nothing"));
    try (Rig.Run run = rig.start(transaction)) {
      assertThat(run.call(transaction, "a", 1)).isEqualTo("COMMITTED");
      assertThat(run.call(transaction, "b", 0)).isEqualTo("COMMITTED");
    }
  }

  @Test
  void rowsExpireAndThePastCanBeRead() {
    SqlTransaction step =
        rig.compile(
            "n INT",
            """
            INSERT INTO holds VALUES (1, :n) ON CONFLICT DO NOTHING;
            UPDATE accounts SET balance = :n WHERE id = 'a';
            SELECT amount INTO :held FROM holds WHERE id = 1;
            SELECT balance INTO :past FROM accounts FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP - INTERVAL '2' SECOND WHERE id = 'a';
            RETURN :held, :past
            """);
    try (Rig.Run run = rig.start(step)) {
      IntStream.rangeClosed(1, 4).forEach(n -> run.send(step, n));
      run.driver.restore();

      assertThat(run.outcomes(step))
          .containsExactly("(1, 100.00)", "(1, 100.00)", "(1, 1.00)", "(4, 2.00)");
    }
  }

  @Test
  void aRetryAtAnotherTimeGetsTheFirstOutcome() {
    SqlTransaction pay =
        rig.compile(
            "id STRING, amount DECIMAL(6,2), tags ARRAY<STRING>, ts TIMESTAMP_LTZ(3)",
            "UPDATE accounts SET balance = balance - :amount WHERE id = 'a'; SELECT balance INTO :rest FROM accounts WHERE id = 'a'; RETURN :rest",
            ", 'idempotent.id' = ':id', 'idempotent.retention' = '1 h'");
    try (Rig.Run run = rig.start(pay)) {
      BigDecimal ten = new BigDecimal("10.00");
      assertThat(run.call(pay, "p", ten, new String[] {"x"}, Instant.ofEpochSecond(1)))
          .isEqualTo("(90.00)");
      run.driver.restore();

      assertThat(run.call(pay, "p", ten, new String[] {"x"}, Instant.ofEpochSecond(2)))
          .isEqualTo("DUPLICATE (90.00)");
      assertThat(run.call(pay, "p", ten, new String[] {"y"}, Instant.ofEpochSecond(3)))
          .startsWith("REJECTED conflict");
      assertThat(run.call(pay, null, ten, null, null)).isEqualTo("(80.00)");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          UPDATE acounts SET balance = 1 # 8 # no table 'acounts'
          UPDATE accounts SET balanse = 1 # 21 # no column 'balanse'
          UPDATE accounts SET balance = 1 + 2 * balanse # 39 # balanse
          UPDATE accounts SET balance = 1 WHERE UPPER(id) = LOWER(name) # 57 # name
          UPDATE accounts SET balance = :b # 31 # no parameter or variable :b
          UPDATE accounts SET balance = :a # 31 # must be a DECIMAL(6, 2)
          UPDATE accounts SET balance = balance - :a # 39 # Cannot apply '-'
          UPDATE accounts SET balance = nosuch(1) # 31 # nosuch
          UPDATE accounts SET id = 'b' # 21 # key cannot change
          UPDATE holds SET amount = amount * 1.5 # 27 # Use ROUND or CAST
          UPDATE accounts SET balance = 1 WHERE id # 39 # must be a BOOLEAN
          UPDATE accounts SET balance = (SELECT 1) # 32 # cannot hold a query
          UPDATE accounts SET balance = 1 DELETE FROM holds # 33 # Expected ';'
          UPDATE accounts SET balance = 1 1 # 33 # Encountered
          INSERT INTO entries (account, n) VALUES (:a, 1) # 13 # 'amount' needs a value
          INSERT INTO holds VALUES (1) # 27 # 1 values for 2 columns
          SELECT n, COUNT(*) INTO :x, :y FROM entries # 8 # beside aggregates
          SELECT SUM(n) INTO :x FROM entries LIMIT 2 # 42 # applies after the aggregates
          SELECT n INTO :x FROM entries ORDER BY 1 LIMIT 1 # 40 # orders nothing
          SELECT n INTO :a FROM entries # 15 # is a parameter
          SELECT amount INTO :x FROM holds FOR SYSTEM_TIME AS OF NOW() WHERE id = 1 # 56 # keeps no past rows
          ASSERT SUM(1) > 0 AS x # 8 # only among the values of a SELECT
          IF TRUE THEN RETURN 1 AS r; ELSE RETURN DATE '2030-01-01' AS r; END IF # 34 # do not go together
          IF TRUE THEN RETURN # 20 # Expected END
          RETURN 'open AS r # 8 # never closed
          """)
  void aMistakeIsFoundWithItsPlace(String statement, int column, String message) {
    assertThatThrownBy(() -> rig.compile("a STRING", "-- a comment\r\n" + statement))
        .isInstanceOf(ValidationException.class)
        .hasMessageContainingAll("line 2, column " + column + ":", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          'default.y' = '1' # no column 'y'
          'default.x' = 'open' # open
          'default.k' = 'NULL' # takes no NULL
          'default.x' = '3000000000' # overflow
          'default.x' = 'YEAR(NOW())' # only in the body
          'check.positive' = 'x > :a' # no parameter
          'partition-by' = 'x' # first so many columns of the primary key
          'index.i' = 'x, y' # no column 'y'
          'index.i' = 'f' # cannot be a FLOAT
          'expiry' = 'soon' # must be a time
          'expires' = '1 d' # unknown option 'expires'
          """)
  void aMistakeInATableIsNamed(String option, String message) {
    assertThatThrownBy(
            () ->
                new Rig(
                    "t (k INT, j INT, x INT, f FLOAT, PRIMARY KEY (k, j) NOT ENFORCED) WITH ("
                        + option
                        + ")"))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining(message);
  }
}
