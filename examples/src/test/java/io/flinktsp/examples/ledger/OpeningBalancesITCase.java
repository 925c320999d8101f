package io.flinktsp.examples.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.flinktsp.examples.ledger.Transfers.Holding;
import io.flinktsp.savepoint.SavepointBuilder;
import io.flinktsp.savepoint.StoredRow;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The ledger, started from a savepoint that holds only balances. */
@Timeout(120)
class OpeningBalancesITCase {
  private static final String HEADER = "id,time,from,to,amount\n";

  @TempDir static Path saved;
  @TempDir Path folder;

  @BeforeAll
  static void saveBalances() throws Exception {
    var env = FlinkSettings.environment(new Configuration());
    var rows =
        List.of(
            StoredRow.of(new Holding("ann", ""), new BigDecimal("10.50")),
            StoredRow.of(new Holding("untouched", ""), new BigDecimal("7")));
    SavepointBuilder.create(env, Transfers.OPERATOR)
        .add(Transfers.BALANCES, env.fromData(rows, StoredRow.type(Transfers.BALANCES)))
        .write(savepoint());
    env.execute();
  }

  @Test
  void finalBalancesIncludeAccountsThatNoRowTouched() throws IOException {
    Path input =
        Files.writeString(folder.resolve("in.csv"), HEADER + "a,1,ann,bob,10\nb,2,ann,bob,1\n");

    LedgerRun run = run("--input", input, "--opening-balances", savepoint(), "--shards", 2);

    assertThat(run.statuses()).containsOnly(entry("a", "committed"), entry("b", "rejected"));
    assertThat(run.balances())
        .containsOnly(entry("ann/", "0.5"), entry("bob/", "10"), entry("untouched/", "7"));
    run("--input", input, "--opening-balances", savepoint())
        .assertOneLineError(1, "already in use");
  }

  @Test
  void withNoRowsTheFinalBalancesAreTheOpeningOnes() throws IOException {
    Path input = Files.writeString(folder.resolve("in.csv"), HEADER);

    LedgerRun run = run("--input", input, "-Dexecution.state-recovery.path=" + savepoint());

    assertThat(run.statuses()).isEmpty();
    assertThat(run.balances()).containsOnly(entry("ann/", "10.5"), entry("untouched/", "7"));
  }

  private LedgerRun run(Object... arguments) {
    return LedgerRun.of(folder.resolve("out"), arguments);
  }

  private static String savepoint() {
    return saved.resolve("opening").toUri().toString();
  }
}
