package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.summary;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Batching;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;

/** What the random programs leave out of atomic batches. */
class BatchesTest {
  public record Entry(String id, String account, long amount) {}

  private static final TransactionFunction.Declared<Entry> DECLARED =
      TransactionFunction.named("post", Entry.class)
          .preProcess((entry, keys) -> keys.write(ACCOUNTS, entry.account))
          .batched(Batching.byTimestamp());
  private static final TransactionFunction<Entry, Outcome<Entry, Long>> POST = posting(DECLARED);
  private static final TransactionFunction<Entry, Outcome<Entry, Long>> POST_ONCE =
      posting(
          DECLARED.idempotent(
              Entry::id, entry -> entry.account + entry.amount, Duration.ofDays(1)));

  @Test
  void invariantsHoldAtTheEndOfABatch() {
    assertThat(
            run(
                POST,
                List.of(entry("a", -5), entry("b", 7)),
                List.of(entry("c", 1), entry("d", -4))))
        .containsExactly("COMMITTED -5", "COMMITTED 2", "REJECTED overdrawn", "REJECTED overdrawn");
  }

  @Test
  void anEventWhosePreProcessThrowsFailsItsWholeBatch() {
    assertThat(run(POST, List.of(entry("a", 5), new Entry("b", null, 1)), List.of(entry("c", 1))))
        .hasSize(3)
        .endsWith("COMMITTED 1")
        .filteredOn(
            line -> line.startsWith("FAILED") && line.contains("A key of table 'accounts' is null"))
        .hasSize(2);
  }

  @Test
  void aRetriedBatchRunsOnce() {
    List<Entry> batch = List.of(entry("a", 5), entry("b", 7), entry("a", 5));
    assertThat(run(POST_ONCE, batch, batch, List.of(entry("c", 1))))
        .containsExactly(
            "COMMITTED 5",
            "COMMITTED 12",
            "duplicate",
            "duplicate",
            "duplicate",
            "duplicate",
            "COMMITTED 13");
  }

  @Test
  void aRetryInABatchThatFailsIsStillADuplicate() {
    Entry tooMuch = entry("b", Long.MAX_VALUE);
    List<String> outcomes =
        run(POST_ONCE, List.of(entry("a", 5)), List.of(entry("a", 5), tooMuch, tooMuch));
    assertThat(outcomes)
        .map(line -> line.split(" ", 2)[0])
        .containsExactly("COMMITTED", "duplicate", "FAILED", "duplicate");
  }

  @Test
  void aConflictOfIdsRejectsTheBatch() {
    String conflict = "REJECTED " + Outcome.CONFLICT;
    assertThat(
            run(
                POST_ONCE,
                List.of(entry("a", 5)),
                List.of(entry("b", 1), entry("a", 6)),
                List.of(entry("c", 1), entry("c", 2)),
                List.of(entry("d", 1))))
        .containsExactly("COMMITTED 5", conflict, conflict, conflict, conflict, "COMMITTED 6");
  }

  @Test
  void aBatchOfThousandsIsOneTransaction() {
    List<Entry> batch =
        IntStream.range(0, 5_000)
            .mapToObj(i -> new Entry("id " + i, "account " + i, i == 4_999 ? -1 : 1))
            .toList();
    assertThat(run(POST_ONCE, batch)).hasSize(5_000).containsOnly("REJECTED overdrawn");
  }

  @Test
  void aLateEventThatRunsKeepsItsTimestampAndItsMark() {
    try (TestDriver driver =
        TestDriver.builder()
            .tables(ACCOUNTS)
            .functions(POST)
            .set(TspOptions.RUN_LATE_EVENTS, true)
            .build()) {
      driver.watermark(10);
      driver.send(POST, entry("a", 5), 3);
      driver.finish();
      assertThat(driver.outcomes(POST))
          .containsExactly(Outcome.committed(entry("a", 5), 3, 5L).markedLate());
    }
  }

  @SafeVarargs
  private static List<String> run(
      TransactionFunction<Entry, Outcome<Entry, Long>> function, List<Entry>... batches) {
    try (TestDriver driver = TestDriver.builder().tables(ACCOUNTS).functions(function).build()) {
      for (int at = 0; at < batches.length; at++) {
        for (Entry entry : batches[at]) {
          driver.send(function, entry, at);
        }
      }
      driver.finish();
      return summary(driver.outcomes(function));
    }
  }

  private static Entry entry(String id, long amount) {
    return new Entry(id, "ann", amount);
  }

  private static TransactionFunction<Entry, Outcome<Entry, Long>> posting(
      TransactionFunction.Declared<Entry> declared) {
    return declared.operations(
        Types.LONG,
        (entry, ops) ->
            ops.modify(ACCOUNTS, entry.account, old -> Math.addExact(old, entry.amount)));
  }
}
