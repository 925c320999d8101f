package io.flinktsp.examples.balances;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.examples.Examples;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BalancesITCase {
  @TempDir Path folder;

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void theLedgerStartsFromLoadedBalancesWhichCanBeExported() throws IOException {
    String balances =
        file("in.csv", "account;asset;balance\nann;EUR;1.000,50\nzo\u00eb;EUR;-3\nidle;EUR;7\n");
    String transfers =
        file(
            "transfers.csv",
            "time,from,to,amount,asset\n1,ann,zo\u00eb,1000,EUR\n2,ann,bob,1,EUR\n");
    String savepoint = folder.resolve("opening").toString();
    Path export = folder.resolve("export.jsonl");
    Path results = folder.resolve("results");

    assertThat(run("load-balances", "--input", balances, "--savepoint", savepoint))
        .as("%s", err)
        .isZero();
    assertThat(out.toString()).contains("Wrote 3 balances");
    assertThat(run("export-balances", "--savepoint", savepoint, "--output", export.toString()))
        .as("%s", err)
        .isZero();
    assertThat(
            run(
                "ledger",
                "--input",
                transfers,
                "--output",
                results.toString(),
                "--shards",
                "2",
                "-D",
                "execution.state-recovery.path=" + savepoint))
        .as("%s", err)
        .isZero();

    assertThat(Files.readAllLines(export))
        .containsExactlyInAnyOrder(
            line("ann", "1000.5"), line("zo\\u00EB", "-3"), line("idle", "7"));
    List<String> left = new ArrayList<>();
    try (Stream<Path> files = Files.list(results.resolve("balances"))) {
      for (Path file : files.toList()) {
        left.addAll(Files.readAllLines(file));
      }
    }
    assertThat(left)
        .containsExactlyInAnyOrder(line("ann", "0.5"), line("zo\u00eb", "997"), line("idle", "7"));

    assertThat(run("export-balances", "--savepoint", savepoint, "--output", balances)).isOne();
    assertThat(Path.of(balances)).content().startsWith("account;");
  }

  @Test
  void anAccountThatIsGivenTwiceLeavesNoSavepoint() throws IOException {
    String first = file("first.csv", "account,balance\nann,1\n");
    String second = file("second.jsonl", "{\"account\":\"ann\",\"balance\":2}\n");
    String savepoint = folder.resolve("opening").toString();

    assertThat(run("load-balances", "--input", first, second, "--savepoint", savepoint)).isOne();
    assertThat(run("export-balances", "--savepoint", savepoint)).isOne();

    assertThat(err.toString().lines())
        .satisfiesExactly(
            error -> assertThat(error).contains("account=ann", "is given twice"),
            error -> assertThat(error).contains("is not a savepoint"));
  }

  private int run(String... args) {
    return Examples.commandLine()
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(args);
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private static String line(String account, String balance) {
    return "{\"account\":\"%s\",\"asset\":\"EUR\",\"balance\":\"%s\"}".formatted(account, balance);
  }
}
