package io.flinktsp.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.internal.sql.plan.SqlTransaction;
import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.row.SqlRow;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class ExpressionsTest {
  private static final String PARAMETERS =
      "big BIGINT, small INT, money DECIMAL(18,2), huge DECIMAL(38,0), text STRING, nothing INT";
  private static final Object[] ARGUMENTS = {
    Long.MAX_VALUE,
    Integer.MIN_VALUE,
    new BigDecimal("10.25"),
    new BigDecimal("9".repeat(38)),
    "x'); DELETE FROM t; --",
    null
  };

  private static Rig rig;

  public static final class Twice extends ScalarFunction {
    public String eval(String text) {
      return text == null ? null : text + text;
    }
  }

  public static final class Dice extends ScalarFunction {
    public Integer eval() {
      return 4;
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }
  }

  @BeforeAll
  static void open() {
    rig =
        new Rig(
            Map.of(
                "twice",
                new CatalogFunctionImpl(Twice.class.getName()),
                "dice",
                new CatalogFunctionImpl(Dice.class.getName())),
            StatementsTest.TABLES);
  }

  /** Flink's own query is the reference, for the type and for the value. */
  @Test
  void whatDoesNotOverflowIsWhatFlinkComputes() throws Exception {
    List<String> expressions =
        List.of(
            ":money / 3",
            "-:money * :money - 0.005",
            ":small / 7 + :big / -3",
            ":small % 7",
            ":money + 1e-1",
            "CAST(:money AS FLOAT) / 4",
            "IFNULL(:huge, CAST(:money AS DECIMAL(38,20)))",
            "CASE WHEN :small < 0 THEN :big ELSE CAST(:money AS DECIMAL(38,30)) END",
            "ROUND(:money, 1)",
            "ROUND(-:money * 2)",
            "ROUND(:small / 2, -2)",
            "ABS(:small + 1)",
            "CAST(-:money AS INT)",
            "CAST(' 1.255' AS DECIMAL(5,2))",
            "TRY_CAST(:text AS INT)",
            ":nothing + 1",
            "COALESCE(:nothing, :small - -1)",
            "CASE WHEN :small < 0 THEN :money / 3 ELSE 0 END",
            "CASE :small WHEN 0 THEN 1 / 0 ELSE 2 END",
            "UPPER(SUBSTRING(:text FROM 1 + 1 FOR 2)) || 'it''s'",
            ":money NOT BETWEEN -1 AND 10 AND :nothing IS DISTINCT FROM 1",
            "DATE '2030-01-31' + INTERVAL '1' MONTH",
            "EXTRACT(DAY FROM TIMESTAMP '2030-01-02 03:04:05' - INTERVAL '1 12' DAY TO HOUR) * 2",
            "ARRAY[1, :small + 1][2] + 1",
            "-9223372036854775808",
            "X'00ff'");
    String body =
        IntStream.range(0, expressions.size())
            .mapToObj(at -> expressions.get(at) + " AS r" + at)
            .collect(Collectors.joining(", ", "RETURN ", ""));
    SqlTransaction transaction = rig.compile(PARAMETERS, body);
    TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    var query =
        flink.sqlQuery(
            "SELECT %s FROM (VALUES (%s, %s, CAST(10.25 AS DECIMAL(18,2)), CAST('%s' AS DECIMAL(38,0)), %s, CAST(NULL AS INT))) AS t(big_, small_, money_, huge_, text_, nothing_)"
                .formatted(
                    String.join(", ", expressions).replaceAll(":([a-z]+)", "$1_"),
                    ARGUMENTS[0],
                    ARGUMENTS[1],
                    ARGUMENTS[3],
                    Rig.quoted((String) ARGUMENTS[4])));
    Row expected;
    try (CloseableIterator<Row> rows = query.execute().collect()) {
      expected = rows.next();
    }

    try (Rig.Run run = rig.start(transaction)) {
      assertThat(run.call(transaction, ARGUMENTS))
          .isEqualTo(
              new SqlRow(
                      IntStream.range(0, expected.getArity())
                          .mapToObj(expected::getField)
                          .toArray())
                  .toString());
    }
    for (int at = 0; at < expressions.size(); at++) {
      LogicalType type =
          query.getResolvedSchema().getColumnDataTypes().get(at).getLogicalType().copy(true);
      if (Numbers.isNumeric(type)) {
        assertThat(transaction.results().columns().get(at).type())
            .as(expressions.get(at))
            .isEqualTo(type);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ":big + 1",
        ":small - 1",
        ":big * 2 / 2",
        ":small / -1",
        "-:small",
        "ABS(:small)",
        ":huge + 1",
        ":huge * :money",
        "COALESCE(:huge * 10, 0)",
        "CASE WHEN :big + :big > 0 THEN 1 ELSE 0 END",
        ":huge / 7",
        "CAST(:big AS INT)",
        "CAST(:huge AS BIGINT)",
        "CAST(:money AS DECIMAL(3,2))",
        "CAST('1000' AS DECIMAL(3,0))",
        "CAST(1e30 AS BIGINT)",
        "ROUND(:big, -1)",
        "ROUND(:huge, -1)",
        "1e308 * :big",
        "CHAR_LENGTH(:text) * :big"
      })
  void anOverflowFailsTheTransaction(String expression) {
    assertThat(rig.once(PARAMETERS, "RETURN " + expression + " AS r", ARGUMENTS))
        .startsWith("FAILED java.lang.ArithmeticException: Numeric overflow at line 1, column ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      value = {
        ":money / 0 # FAILED java.lang.ArithmeticException: Division by zero at line 1, column 15",
        "TRY_CAST(:big AS INT) # (null)",
        ":text # (x'); DELETE FROM t; --)",
        "twice(LEFT(:text, 1)) # (xx)",
        "CURRENT_TIMESTAMP # (1970-01-01T00:00:01Z)",
        "NOW() - INTERVAL '1' SECOND # (1970-01-01T00:00:00Z)",
        "LOCALTIMESTAMP # (1970-01-01T01:00:01)",
        "CURRENT_DATE # (1970-01-01)",
        "ROW(:money, 'a') # (+I[10.25, a])"
      })
  void anExpressionHasItsValue(String expression, String outcome) {
    assertThat(rig.once(PARAMETERS, "RETURN " + expression + " AS r", ARGUMENTS))
        .isEqualTo(outcome);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UUID()",
        "rand(1)",
        "`uuid`()",
        "UNIX_TIMESTAMP()",
        "PROCTIME()",
        "CURRENT_ROW_TIMESTAMP()",
        "dice()"
      })
  void whatIsNotDeterministicIsRefused(String call) {
    assertThatThrownBy(() -> rig.compile(PARAMETERS, "RETURN\n  ARRAY[" + call + "] AS r"))
        .hasMessageContainingAll("line 2, column 9", "is not deterministic");
  }

  @Test
  void aVariableTakesTheTypeOfEachValueAndRoomForBothBranches() {
    String body =
        """
        SET :sum = 0;
        SET :sum = :sum + :money;
        IF :small > 0 THEN SET :sum = 1; SET :only = 'positive';
        ELSEIF :nothing = 1 THEN RETURN 'unreachable' AS note;
        ELSE SET :sum = :sum + 0.001;
        END IF;
        RETURN :sum, :only
        """;

    assertThat(rig.once(PARAMETERS, body, ARGUMENTS)).isEqualTo("(null, 10.251, null)");
  }
}
