package io.flinktsp.examples.ledger;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.examples.ledger.SerialLedger.Transfer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobExecutionStatusEvent;
import org.apache.flink.core.execution.JobStatusChangedListener;
import org.apache.flink.core.execution.JobStatusChangedListenerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class LedgerITCase {
  private static final String HEADER = "id,time,from,to,amount,asset\n";
  private static final Path ETHEREUM = Path.of("../../shared/data/ethereum-token-transfers.jsonl");

  @TempDir Path folder;

  @Test
  void runsTheSampleWhenGivenNoInput() throws IOException {
    LedgerRun run = run();

    assertThat(run.statuses())
        .contains(
            entry("concert", "committed"), entry("laptop", "rejected"), entry("typo", "invalid"));
    assertThat(run.out())
        .startsWith("10 rows: 8 committed, 1 rejected, 1 invalid")
        .contains("sample.csv, line 9", "alice  1562.5 EUR");
    assertThat(run.output().toFile().list()).containsExactlyInAnyOrder("outcomes", "balances");
  }

  @Test
  void amountsBeyond64BitsOrWith18DecimalsAreExact() throws IOException {
    Path input =
        write(
            "in.csv",
            """
            1,1,,a,340282366920938463463374607431768211456,
            2,2,a,b,0.000000000000000001,
            3,3,b,c,0.000000000000000002,
            """);
    LedgerRun run = run("--input", input);

    assertThat(run.balances())
        .containsOnly(
            entry("a/", "340282366920938463463374607431768211455.999999999999999999"),
            entry("b/", "0.000000000000000001"));
    assertThat(run.statuses()).containsEntry("3", "rejected");
  }

  @Test
  void runsByTimeThenByPositionAcrossFiles() throws IOException {
    Path first =
        write(
            "first.csv",
            """
            last,9223372036854775807,a,,5,X
            wins,0,a,"b ""q"" \\",5,X
            """);
    Path second =
        write(
            "second.csv",
            """
            loses,0,a,c,5,X
            self,-1,a,a,5,X
            self-beyond-means,-1,a,a,6,X
            refill,9223372036854775806,,a,5,X
            first,-9223372036854775808,,a,5,X
            """);
    LedgerRun run = run("--input", first, "--input", second);

    assertThat(run.statuses())
        .hasSize(7)
        .allSatisfy(
            (id, status) ->
                assertThat(status)
                    .isEqualTo(id.matches("loses|self-beyond-means") ? "rejected" : "committed"));
    assertThat(run.balances()).containsOnly(entry("a/X", "0"), entry("b \"q\" \\/X", "5"));
  }

  @Test
  void aFileOfOnlyBadRowsStillGetsItsOutcomes() throws IOException {
    Path input = write("in.csv", "x,soon,a,b,1,\n");
    LedgerRun run = run("--input", input);

    assertThat(run.statuses()).containsOnly(entry("x", "invalid"));
    assertThat(run.lines("outcomes").get(0).get("reason").textValue())
        .startsWith(input + ", line 2: time 'soon'");
    assertThat(run.balances()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void disorderedRowsMatchTheSerialRun(String backend) throws IOException {
    List<Transfer> transfers = randomTransfers(20_000);
    Path input = write("in.csv", transfers);

    run("--input", input, "--parallelism", 3, "--workers", 2, "-D", "state.backend.type=" + backend)
        .assertMatches(new SerialLedger(transfers, /* overdraft= */ false));
  }

  @Test
  void aFailOverChangesNeitherResultNorSummary() throws Exception {
    List<Transfer> transfers = randomTransfers(6_000);
    Path first = write("first.csv", transfers.subList(0, 5_990));
    Path last = write("last.csv", transfers.subList(5_990, 6_000));
    Path outcomes = folder.resolve("out/outcomes");
    CompletableFuture<LedgerRun> running =
        CompletableFuture.supplyAsync(
            () ->
                run(
                    "--input",
                    first,
                    "--input",
                    last,
                    "--rate",
                    2_000,
                    "-Dexecution.checkpointing.interval=200ms",
                    "-Drestart-strategy.type=exponential-delay",
                    "-Dexecution.job-status-changed-listeners=" + RestartListener.class.getName()));

    // The job fails when it gets to the last file, for as long as that is away.
    while (!Files.exists(outcomes) && !running.isDone()) {
      Thread.sleep(5);
    }
    Path away = Files.move(last, folder.resolve("away"));
    CompletableFuture.anyOf(RestartListener.RESTARTED, running).get();
    Files.move(away, last);
    LedgerRun run = running.get();

    SerialLedger expected = new SerialLedger(transfers, /* overdraft= */ false);
    run.assertMatches(expected);
    assertThat(RestartListener.RESTARTED).isDone();
    int committed = Collections.frequency(expected.statuses.values(), "committed");
    assertThat(run.out().replace(",", "")).startsWith("6000 rows: " + committed + " committed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readsEthereumTransfersAsTheyAre(boolean overdraft) throws IOException {
    assumeTrue(
        Files.exists(ETHEREUM) || "true".equals(System.getenv("CI")), ETHEREUM + " is missing");
    List<Transfer> transfers = new ArrayList<>();
    for (String line : Files.readAllLines(ETHEREUM)) {
      JsonNode row = new ObjectMapper().readTree(line);
      transfers.add(
          new Transfer(
              row.get("item_id").textValue(),
              row.get("block_timestamp").longValue(),
              row.get("from_address").textValue(),
              row.get("to_address").textValue(),
              row.get("token_address").textValue(),
              new BigDecimal(row.get("value").bigIntegerValue())));
    }
    String columns =
        "id=item_id,time=block_timestamp,from=from_address,to=to_address,amount=value,"
            + "asset=token_address";
    LedgerRun run = run("--input", ETHEREUM, "--columns", columns, "--overdraft=" + overdraft);

    assertThat(transfers).hasSize(291);
    run.assertMatches(new SerialLedger(transfers, overdraft));
    Map<String, BigDecimal> totals = new HashMap<>();
    run.balances()
        .forEach(
            (key, balance) ->
                totals.merge(key.replaceAll(".*/", ""), new BigDecimal(balance), BigDecimal::add));
    assertThat(totals.values()).allSatisfy(total -> assertThat(total).isZero());
  }

  private LedgerRun run(Object... arguments) {
    return LedgerRun.of(folder.resolve("out"), arguments);
  }

  private static List<Transfer> randomTransfers(int count) {
    Random random = new Random(count);
    List<Transfer> transfers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String from = random.nextInt(20) == 0 ? "" : "a" + random.nextInt(30);
      String to = !from.isEmpty() && random.nextInt(20) == 0 ? "" : "a" + random.nextInt(30);
      int time = (i - random.nextInt(random.nextInt(500) == 0 ? 1_000 : 100)) / 5;
      BigDecimal amount = BigDecimal.valueOf(random.nextInt(10_000), 2);
      transfers.add(new Transfer("t" + i, time, from, to, "X" + random.nextInt(2), amount));
    }
    return transfers;
  }

  private Path write(String name, List<Transfer> transfers) throws IOException {
    StringBuilder rows = new StringBuilder();
    for (Transfer t : transfers) {
      rows.append(
          "%s,%s,%s,%s,%s,%s\n"
              .formatted(t.id(), t.time(), t.from(), t.to(), t.amount(), t.asset()));
    }
    return write(name, rows.toString());
  }

  private Path write(String name, String rows) throws IOException {
    return Files.writeString(folder.resolve(name), HEADER + rows);
  }

  /** Flink makes this from its name. */
  public static final class RestartListener implements JobStatusChangedListenerFactory {
    static final CompletableFuture<Void> RESTARTED = new CompletableFuture<>();

    @Override
    public JobStatusChangedListener createListener(Context context) {
      return event -> {
        if (event instanceof JobExecutionStatusEvent change
            && change.newStatus() == JobStatus.RESTARTING) {
          RESTARTED.complete(null);
        }
      };
    }
  }
}
