package io.flinktsp.examples.sql;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.examples.Examples;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class SqlCommandITCase {
  @TempDir Path folder;
  private final StringWriter printed = new StringWriter();

  @Test
  void aScriptIsSplitOnlyAtSemicolonsThatEndAStatement() {
    String script =
        """
        \uFEFF-- it's; a comment
        SELECT ';--', `a;` /* ; */ /*+ HINT */;;
        begin statement set;
        INSERT a;
        INSERT CASE END; end;
        EXECUTE STATEMENT SET BEGIN INSERT b; END;
        SELECT 'open;
        """
            .replace("\n", "\r\n");

    assertThat(Script.split(script))
        .map(statement -> statement.line() + " " + statement.text().replaceAll("\\s+", " "))
        .containsExactly(
            "2 SELECT ';--', `a;` /*+ HINT */",
            "3 EXECUTE statement set BEGIN INSERT a; INSERT CASE END; end",
            "6 EXECUTE STATEMENT SET BEGIN INSERT b; END",
            "7 SELECT 'open;");
  }

  @Test
  void theBundledBankRunsAndALaterScriptSeesWhatItWrote() throws Exception {
    String bank = Files.readString(Path.of("src/main/resources/io/flinktsp/examples/sql/bank.sql"));
    String toFiles =
        "'filesystem', 'format' = 'json', 'path' = '" + folder.resolve("answers").toUri() + "'";
    Path first =
        Files.writeString(
            folder.resolve("first.sql"),
            "\uFEFFSET 'tsp.shards' = '2';\n"
                + bank.replace("'print'", toFiles).replace("\n", "\r\n"));
    Path second =
        Files.writeString(
            folder.resolve("second.sql"),
            "RESET 'tsp.shards'; SELECT id, reason, rest FROM answers WHERE id > 6");

    assertThat(run("--file", first.toString(), "--file", second.toString()))
        .as("%s", printed)
        .isZero();

    assertThat(printed.toString().lines())
        .containsExactlyInAnyOrder(
            "+I[7, null, 27.50]",
            "+I[8, insufficient funds, null]",
            "+I[9, insufficient funds, null]",
            "+I[10, insufficient funds, null]");
  }

  @Test
  void aScriptLoadsASavepointRunsFromItAndForgetsItOnReset() throws Exception {
    String job =
        """
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO bump SELECT 1 FROM ticks;
          INSERT INTO seen SELECT n FROM `bump$outcomes`;
        END;
        """;
    String script =
        """
        CREATE CATALOG c WITH ('type' = 'tsp', 'order' = 'arrival');
        USE CATALOG c;
        CREATE TABLE ticks (i INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1');
        CREATE TABLE seen (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%2$s/seen');
        CREATE TABLE counts (id INT PRIMARY KEY NOT ENFORCED, n INT) WITH ('default.n' = '0');
        CREATE TABLE bump (id INT) WITH ('transaction' = '
          UPDATE counts SET n = n + 1 WHERE id = :id; SELECT n INTO :n FROM counts WHERE id = :id; RETURN :n');
        %1$s
        INSERT INTO `counts$savepoint` /*+ OPTIONS('path' = '%2$s/opening') */ VALUES (1, 41);
        SET 'execution.state-recovery.path' = '%2$s/opening';
        %1$s
        RESET 'execution.state-recovery.path';
        %1$s
        SELECT * FROM seen;
        """
            .formatted(job, "file://" + folder);

    assertThat(run("--file", Files.writeString(folder.resolve("load.sql"), script).toString()))
        .as("%s", printed)
        .isZero();

    assertThat(printed.toString().lines()).containsExactlyInAnyOrder("+I[1]", "+I[42]", "+I[1]");
  }

  @Test
  void theSamplesOfTheManualRunInTheirOrder() throws Exception {
    Files.writeString(
        folder.resolve("requests.csv"),
        "a,ann,bob,70,1\na,ann,bob,70,2\nb,ann,bob,70,3\nc,bob,ann,0,4\n");
    String script =
        """
        CREATE TABLE requests (id STRING, payer STRING, payee STRING, amount DECIMAL(18, 2), millis BIGINT,
          ts AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR ts AS ts)
          WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'file:///savepoints/requests.csv');
        CREATE TABLE answers (id STRING, status STRING, reason STRING, rest DECIMAL(18, 2))
          WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = 'file:///savepoints/answers');
        CREATE TABLE totals (until TIMESTAMP(3), total DECIMAL(38, 2))
          WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = 'file:///savepoints/totals');
        %s
        SELECT * FROM answers;
        SELECT total FROM totals;
        """
            .formatted(
                Pattern.compile("(?s)```sql\n(.*?)```")
                    .matcher(Files.readString(Path.of("../docs/sql.md")))
                    .results()
                    .map(sample -> sample.group(1))
                    .collect(Collectors.joining()))
            .replace("/savepoints", folder.toString());

    assertThat(run("--file", Files.writeString(folder.resolve("manual.sql"), script).toString()))
        .as("%s", printed)
        .isZero();

    assertThat(printed.toString().lines())
        .contains(
            "+I[a, COMMITTED, null, 30.00]",
            "+I[a, DUPLICATE, null, 30.00]",
            "+I[b, REJECTED, insufficient funds, null]",
            "+I[c, REJECTED, not_positive, null]",
            "+I[2, range, partitions, the partition depends only on parameters]",
            "+I[200.00]",
            "+I[ann, 500.00]");
  }

  @Test
  void aMistakeIsReportedWithItsFileAndPlace() throws Exception {
    Path wrong =
        Files.writeString(
            folder.resolve("wrong.sql"),
            "CREATE CATALOG c WITH ('type' = 'tsp');\n\nCREATE TABLE c.`default`.t (x INT) WITH ('transaction' = 'DELETE x');");
    Path wide = Files.writeString(folder.resolve("wide.sql"), "SELECT 1;", UTF_16);

    assertThat(run("--file", wrong.toString())).isOne();
    assertThat(run("--file", wide.toString())).isOne();
    assertThat(run("--file", folder.resolve("none.sql").toString())).isOne();

    assertThat(printed.toString())
        .contains(
            "wrong.sql, in the statement at line 3",
            "line 1, column 8",
            "wide.sql is not in UTF-8",
            "none.sql does not exist");
  }

  private int run(String... options) {
    PrintWriter writer = new PrintWriter(printed);
    return Examples.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(Stream.concat(Stream.of("sql"), Stream.of(options)).toArray(String[]::new));
  }
}
