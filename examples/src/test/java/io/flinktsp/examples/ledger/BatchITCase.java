package io.flinktsp.examples.ledger;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ledger's batch column. */
class BatchITCase {
  private static final Path ETHEREUM = Path.of("../../shared/data/ethereum-token-transfers.jsonl");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void rowsThatShareAValueAndATimeRunInFileOrderAsOne(int shards) throws IOException {
    Path input =
        Files.writeString(
            folder.resolve("in.csv"),
            """
      id,time,from,to,amount,batch
      fund,2,,ann,100,
      pay,2,ann,bob,60,x
      alone,2,ann,dan,41,
      pass on,2,bob,cy,60,x
      first half,3,ann,bob,40,x
      second half,3,ann,cy,1,x
      later,4,ann,bob,5,x
      sound,5,cy,ann,1,y
      typo,5,cy,ann,one,y
      new,6,ann,bob,1,z
      """);

    LedgerRun run =
        LedgerRun.of(folder.resolve("out"), "--input", input, "--shards", shards, "--dedupe");

    assertThat(run.statuses())
        .containsOnly(
            entry("fund", "committed"),
            entry("pay", "committed"),
            entry("pass on", "committed"),
            entry("alone", "rejected"),
            entry("first half", "rejected"),
            entry("second half", "rejected"),
            entry("later", "committed"),
            entry("sound", "rejected"),
            entry("typo", "invalid"),
            entry("new", "committed"));
    assertThat(run.balances())
        .containsOnly(entry("ann/", "34"), entry("bob/", "6"), entry("cy/", "60"));
    assertThat(run.lines("outcomes"))
        .anyMatch(
            line ->
                line.get("reason")
                    .asText()
                    .matches("its batch has an invalid row: .*in.csv, line 10"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachEthereumTransactionCommitsOrIsRejectedWhole(boolean overdraft) throws IOException {
    assumeTrue(
        Files.exists(ETHEREUM) || "true".equals(System.getenv("CI")), ETHEREUM + " is missing");
    Map<String, List<JsonNode>> transactions = new LinkedHashMap<>();
    for (String line : Files.readAllLines(ETHEREUM)) {
      JsonNode row = new ObjectMapper().readTree(line);
      transactions
          .computeIfAbsent(row.get("transaction_hash").textValue(), hash -> new ArrayList<>())
          .add(row);
    }
    Map<String, String> statuses = new HashMap<>();
    Map<String, BigInteger> balances = new HashMap<>();
    for (List<JsonNode> rows : transactions.values()) {
      Map<String, BigInteger> after = new HashMap<>(balances);
      boolean covered = true;
      for (JsonNode row : rows) {
        BigInteger value = row.get("value").bigIntegerValue();
        String token = "/" + row.get("token_address").textValue();
        covered &=
            after
                        .merge(
                            row.get("from_address").textValue() + token,
                            value.negate(),
                            BigInteger::add)
                        .signum()
                    >= 0
                || overdraft;
        after.merge(row.get("to_address").textValue() + token, value, BigInteger::add);
      }
      balances = covered ? after : balances;
      for (JsonNode row : rows) {
        statuses.put(row.get("item_id").textValue(), covered ? "committed" : "rejected");
      }
    }

    LedgerRun run =
        LedgerRun.of(
            folder.resolve("out"),
            "--input",
            ETHEREUM,
            "--overdraft=" + overdraft,
            "--columns",
            "id=item_id,time=block_timestamp,from=from_address,to=to_address,amount=value,asset=token_address,batch=transaction_hash");

    assertThat(transactions).hasSize(144);
    assertThat(run.statuses()).hasSize(291).isEqualTo(statuses);
    assertThat(run.balances())
        .isEqualTo(
            balances.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, row -> row.getValue().toString())));
  }

  @Test
  void aNameOrABatchOverALimitIsInvalid() throws IOException {
    String name = "n".repeat(300_000);
    Path input =
        Files.writeString(
            folder.resolve("in.csv"),
"""
id,time,from,to,amount,batch
name,1,,%s,1,
before,2,,ann,1,
large 1,3,,ann,1,x
large 2,3,ann,bob,1,x
large 3,3,bob,cy,1,x
sound,4,,ann,5,
"""
                .formatted(name));

    LedgerRun run =
        LedgerRun.of(folder.resolve("out"), "--input", input, "-D", "tsp.limits.keys=2");

    assertThat(run.balances()).containsOnly(entry("ann/", "6"));
    assertThat(run.out())
        .contains("2 committed, 0 rejected, 4 invalid", "is too long", "too many balances");
  }

  @Test
  void aBatchTooLargeToStoreIsInvalid() throws IOException {
    Path input =
        Files.writeString(
            folder.resolve("in.csv"),
            "id,time,from,to,amount,batch\nlarge,1,,%s,1,x\nsound,2,,ann,5,\n"
                .formatted("n".repeat(5_000)));

    LedgerRun run =
        LedgerRun.of(folder.resolve("out"), "--input", input, "-D", "tsp.limits.row-size=2kb");

    assertThat(run.balances()).containsOnly(entry("ann/", "5"));
    assertThat(run.out()).contains("1 committed, 0 rejected, 1 invalid", "too large to store");
  }
}
