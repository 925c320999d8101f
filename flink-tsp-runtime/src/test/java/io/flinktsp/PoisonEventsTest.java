package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoisonEventsTest {
  public record Memo(long id, String trouble) {}

  private static final Table<Long, String> MEMOS = Table.of("memos", Long.class, String.class);

  private static final TransactionFunction<Memo, Outcome<Memo, Void>> SAVE =
      TransactionFunction.named("save@home", Memo.class)
          .preProcess(
              (memo, keys) -> keys.write(MEMOS, strike(memo, "pre-process").id()).orderBy(7))
          .procedure((memo, tx) -> tx.put(MEMOS, strike(memo, "procedure").id(), memo.trouble()));

  private static final TransactionFunction<Memo, Outcome<Memo, Void>> REMIND =
      TransactionFunction.named("remind", Memo.class)
          .preProcess((memo, keys) -> {})
          .schedules(SAVE, Duration.ZERO)
          .procedure((memo, tx) -> tx.schedule(SAVE, memo, Duration.ofMillis(5)));

  private static final ConsistentRead<String> AUDIT =
      ConsistentRead.scan("audit", String.class)
          .over(MEMOS, (id, text) -> strike(new Memo(id, text), "mapper").trouble());

  @ParameterizedTest
  @CsvSource({
    "pre-process, false",
    "procedure, false",
    "exception, false",
    "pre-process, true",
    "procedure, true"
  })
  void theOptionThatAFailureNamesFailsThatOneOfSeveralTiedTransactions(
      String trouble, boolean scheduled) {
    Throwable failure = catchThrowable(() -> run(trouble, scheduled, List.of()));

    String note = failure.getSuppressed()[0].getMessage();
    assertThat(note)
        .startsWith(
            "Function 'save@home' of 'test driver' was at the event with timestamp "
                + (scheduled ? 105 : 100));
    List<Outcome<Memo, Void>> outcomes = run(trouble, scheduled, List.of(entryIn(note)));
    assertThat(outcomes)
        .extracting(outcome -> outcome.event().id(), Outcome::status)
        .containsExactlyInAnyOrder(
            tuple(1L, Outcome.Status.COMMITTED),
            tuple(2L, Outcome.Status.FAILED),
            tuple(3L, Outcome.Status.COMMITTED));
  }

  @Test
  void anEntryWithoutAChecksumFailsAllOfItsTimestamp() {
    assertThat(run("procedure", false, List.of("save@home@100")))
        .extracting(Outcome::reason)
        .hasSize(3)
        .allMatch(reason -> reason.endsWith("tsp.fail-events has 'save@home@100'"));
  }

  @Test
  void aReadNamesItsRowAndCanBeFailedToo() {
    String note = catchThrowable(() -> audit(List.of())).getSuppressed()[0].getMessage();

    assertThat(note)
        .startsWith(
            "Read 'audit' of 'test driver', as of the timestamp 9, was at the key 4 of table 'memos'.");
    assertThat(audit(List.of(entryIn(note))))
        .singleElement()
        .asString()
        .contains("tsp.fail-events has 'audit@9'");
  }

  @Test
  void anEntryThatNamesNoEventIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> driver(List.of("save@home")))
        .withMessageContaining("tsp.fail-events has the entry 'save@home'");
  }

  private static List<Outcome<Memo, Void>> run(
      String trouble, boolean scheduled, List<String> failing) {
    try (TestDriver driver = driver(failing)) {
      for (long id = 1; id <= 3; id++) {
        driver.send(scheduled ? REMIND : SAVE, new Memo(id, id == 2 ? trouble : ""), 100);
      }
      driver.finish();
      return driver.outcomes(SAVE);
    }
  }

  private static List<Reading<String>> audit(List<String> failing) {
    try (TestDriver driver = driver(failing)) {
      driver.put(MEMOS, 4L, "mapper");
      driver.request(AUDIT, "one", 9);
      driver.finish();
      return driver.readings(AUDIT);
    }
  }

  private static TestDriver driver(List<String> failing) {
    return TestDriver.builder()
        .tables(MEMOS)
        .functions(SAVE, REMIND)
        .reads(AUDIT)
        .set(TspOptions.FAIL_JOB_ON_EXCEPTION, true)
        .set(TspOptions.FAIL_EVENTS, failing)
        .build();
  }

  private static String entryIn(String note) {
    return note.replaceFirst(".* add '(.*)' to tsp.fail-events.", "$1");
  }

  private static Memo strike(Memo memo, String where) {
    if (memo.trouble().equals(where)) {
      return strike(strike(memo, where), where);
    }
    if (memo.trouble().equals("exception") && where.equals("procedure")) {
      throw new IllegalStateException();
    }
    return memo;
  }
}
