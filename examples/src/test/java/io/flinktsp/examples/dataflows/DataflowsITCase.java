package io.flinktsp.examples.dataflows;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TestDriver;
import io.flinktsp.api.Outcome;
import io.flinktsp.examples.Examples;
import io.flinktsp.examples.workloads.Workload;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples of S-Store's model. */
class DataflowsITCase {
  private final StringWriter output = new StringWriter();

  @Test
  void theLeaderboardMatchesAPlainShowOverSeveralSeasons() {
    Leaderboard show = new Leaderboard(40);
    SerialShow serial = new SerialShow(40);
    List<Long> expected = new ArrayList<>();
    try (TestDriver driver =
        TestDriver.builder().tables(Leaderboard.tables()).functions(show.validate()).build()) {
      for (long index = 0; index < 8_000; index++) {
        Leaderboard.Vote vote =
            new Leaderboard.Vote(
                index,
                Leaderboard.vote(index).phone() % 1_500,
                Leaderboard.vote(index).contestant());
        expected.add(serial.apply(vote));
        driver.send(show.validate(), vote, index);
        if (index % 1_000 == 700) {
          driver.watermark(index - 50);
          driver.restore();
        }
      }
      driver.finish();

      assertThat(driver.outcomes(show.count()))
          .extracting(outcome -> outcome.result().code())
          .isEqualTo(expected.stream().filter(code -> code != Workload.REJECTED).toList());
      assertThat(driver.outcomes(show.validate()))
          .extracting(Outcome::reason)
          .contains("this phone has voted", "not in the running");
      assertThat(driver.outcomes(show.eliminate()))
          .filteredOn(out -> out.result().winner() != Leaderboard.NOBODY)
          .hasSizeGreaterThan(1);
    }
  }

  @Test
  void theLeaderboardPrintsEachElimination() {
    assertThat(run("leaderboard", "--votes=3000", "--round=50")).isZero();
    assertThat(output.toString().lines().filter(line -> line.contains("Elimination")).limit(24))
        .hasSize(24)
        .last()
        .asString()
        .doesNotContain("winner=-1");
    assertThat(run("leaderboard", "--round=0")).isEqualTo(2);
  }

  @Test
  void aFailedOrderGivesItsMoneyBackOnceAndSpoilsItsVenue() {
    assertThat(run("order-routing", "-D", "tsp.shards=2")).isZero();
    assertThat(brief())
        .containsExactly(
            "credit: COMMITTED at 1: 100000",
            "check and debit: COMMITTED at 2",
            "select venue: COMMITTED at 2: ARCA",
            "check and debit: REJECTED at 3: too little buying power",
            "update order: COMMITTED at 4",
            "credit: COMMITTED at 4: 100000",
            "check and debit: COMMITTED at 5",
            "select venue: COMMITTED at 5: BATS",
            "update order: COMMITTED at 6",
            "update order: REJECTED at 7: no such order is open");
  }

  @Test
  void aHoldIsBookedOrExpires() {
    assertThat(run("seats")).isZero();
    assertThat(brief())
        .containsExactly(
            "hold: COMMITTED at 0",
            "hold: REJECTED at 60000: seat 1B is held by ann",
            "hold: COMMITTED at 120000",
            "pay: COMMITTED at 300000",
            "book: COMMITTED at 300000",
            "expire: COMMITTED at 600000",
            "hold: COMMITTED at 660000",
            "expire: REJECTED at 720000: the hold has ended",
            "pay: REJECTED at 780000: no such hold is open",
            "pay: COMMITTED at 840000",
            "book: COMMITTED at 840000",
            "expire: REJECTED at 1260000: the hold has ended");
  }

  private List<String> brief() {
    return output.toString().lines().map(line -> line.replaceAll(" \\w+\\[.*]", "")).toList();
  }

  private int run(String... arguments) {
    PrintWriter writer = new PrintWriter(output);
    return Examples.commandLine().setOut(writer).setErr(writer).execute(arguments);
  }
}
