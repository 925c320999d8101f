package io.flinktsp.examples.ledger;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class DedupeITCase {
  private static final String ROWS =
      """
      id,time,from,to,amount,asset
      declined,1,a,b,10,X
      fund,2,,a,100,X
      declined,3,a,b,10,X
      pay,4,a,b,5,X
      pay,5,a,b,6,X
      pay,6,a,c,5,X
      pay,7,a,b,5,Y
      pay,9000000000000,a,b,5.00,X
      """;

  @TempDir Path folder;

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 2})
  void onlyTheFirstRowWithAnIdRuns(int shards) throws IOException {
    LedgerRun run =
        LedgerRun.of(folder.resolve("out"), "--input", input(), "--dedupe", "--shards", shards);

    assertThat(outcomesOf(run))
        .containsExactlyInAnyOrder(
            "declined rejected: insufficient funds",
            "fund committed: ",
            "declined duplicate: the first row with this id was rejected",
            "pay committed: ",
            "pay rejected: conflict",
            "pay rejected: conflict",
            "pay rejected: conflict",
            "pay duplicate: the first row with this id was committed");
    assertThat(run.balances()).containsOnly(entry("a/X", "95"), entry("b/X", "5"));
    assertThat(run.out())
        .startsWith("8 rows: ")
        .contains("2 committed", "4 rejected", "2 duplicate");
  }

  @Test
  void withoutTheOptionAllRowsRun() throws IOException {
    LedgerRun run = LedgerRun.of(folder.resolve("out"), "--input", input());

    assertThat(run.balances())
        .containsOnly(entry("a/X", "69"), entry("b/X", "26"), entry("c/X", "5"));
  }

  private Path input() throws IOException {
    return Files.writeString(folder.resolve("in.csv"), ROWS);
  }

  /** Returns each line's id, status, and reason up to its colon. */
  private static List<String> outcomesOf(LedgerRun run) throws IOException {
    return run.lines("outcomes").stream()
        .map(
            line ->
                "%s %s: %s"
                    .formatted(
                        line.get("id").textValue(),
                        line.get("status").textValue(),
                        line.path("reason").asText("").replaceFirst(":.*", "")))
        .toList();
  }
}
