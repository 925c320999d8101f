package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Change;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpiryActionTest {
  public record HoldKey(String account, UUID id) {}

  public record Release(HoldKey hold, long amount) {}

  /** Sets a hold to an amount, or with zero captures it. */
  public record Request(HoldKey hold, long amount) {}

  private static final Duration LIFE = Duration.ofMillis(10);
  private static final HoldKey FIRST = new HoldKey("ann", new UUID(0, 1));
  private static final HoldKey SECOND = new HoldKey("ann", new UUID(0, 2));
  private static final long REFUSED = 13;
  private static final long RENEWED = 7;
  private static final long UNDECLARABLE = 99;

  private static final Table<String, Long> REFUNDS =
      Table.of("refunds", String.class, Long.class).withDefault(0L);
  private static final Table<HoldKey, Long> PLAIN =
      Table.of("holds", HoldKey.class, Long.class).withExpiry(LIFE);

  private TransactionFunction<Release, Outcome<Release, Void>> release;
  private TransactionFunction<Request, Outcome<Request, Void>> request;
  private Table<HoldKey, Long> holds;
  private TestDriver driver;

  @AfterEach
  void close() {
    IOUtils.closeQuietly(driver);
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "false, 1000", "true, 1", "true, 1000"})
  void aRowActsOnceInItsLastMillisecondUnlessItIsWrittenOrDeletedFirst(
      boolean partitioned, int spacing) {
    start(partitioned ? PLAIN.partitionedBy("account") : PLAIN);
    HoldKey third = new HoldKey("bob", FIRST.id());
    HoldKey fourth = new HoldKey("bob", SECOND.id());
    send(FIRST, 1, 0);
    send(SECOND, 2, 1);
    send(third, 3, 2);
    send(fourth, UNDECLARABLE, 3);
    driver.watermark(3);
    driver.restore();
    send(FIRST, 0, 11);
    send(SECOND, 0, 11);
    send(third, 4, 12);
    send(fourth, 0, 12);
    LongStream.iterate(4, time -> time < 30, time -> time + spacing).forEach(driver::watermark);
    driver.finish();

    assertThat(driver.outcomes(release))
        .containsExactly(
            Outcome.committed(new Release(FIRST, 1), 10, null),
            Outcome.committed(new Release(third, 4), 22, null));
    assertThat(driver.outcomes(request))
        .filteredOn(outcome -> !outcome.isCommitted())
        .containsExactly(Outcome.rejected(new Request(FIRST, 0), 11, "gone"));
    assertThat(driver.find(REFUNDS, "ann")).contains(1L);
  }

  @Test
  void theCommitDeletesTheRowAsAChangeAndARowExpiresEvenIfItsFunctionDoesNotCommit() {
    start(PLAIN);
    driver.put(holds, FIRST, 1L);
    send(SECOND, REFUSED, 0);
    send(new HoldKey("bob", FIRST.id()), UNDECLARABLE, 0);
    driver.watermark(11);

    assertThat(driver.outcomes(release))
        .extracting(Outcome::status)
        .containsExactly(Outcome.Status.COMMITTED, Outcome.Status.REJECTED, Outcome.Status.FAILED);
    assertThat(driver.changes(holds))
        .filteredOn(change -> change.timestamp() == 10)
        .extracting(Change::key, Change::after)
        .containsExactly(tuple(FIRST, null));
    assertThat(driver.find(holds, SECOND)).isEmpty();
  }

  @Test
  void aRowThatRenewsItselfActsOnceMoreAfterTheLastEventAndTheEndComes() {
    start(PLAIN);
    send(FIRST, RENEWED, 0);
    send(SECOND, 0, 35);
    driver.finish();

    assertThat(driver.outcomes(release))
        .extracting(Outcome::timestamp)
        .containsExactly(10L, 20L, 30L, 40L);
  }

  @Test
  void anActionThatCouldNotRunIsRefused() {
    start(PLAIN);
    Table<HoldKey, Long> lasting =
        Table.of("holds", HoldKey.class, Long.class).onExpiry(release, Release::new);
    Table<HoldKey, Long> acting = holds;
    var captures =
        TransactionFunction.named("captures", Long.class)
            .procedure((event, tx) -> tx.delete(acting, FIRST));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> TestDriver.builder().tables(lasting, REFUNDS).functions(request).build())
        .withMessageContaining("its rows never expire");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TestDriver.builder().tables(PLAIN, REFUNDS).functions(captures).build())
        .withMessageContaining("expiry");
  }

  private void send(HoldKey hold, long amount, long timestamp) {
    driver.send(request, new Request(hold, amount), timestamp);
  }

  @Test
  void aFunctionThatDeclaresNothingMayUseOtherRowsInThePartitionOfItsOwn() {
    Table<HoldKey, Long> partitioned = PLAIN.partitionedBy("account");
    var count =
        TransactionFunction.named("count", String.class)
            .procedure(Long.class, (account, tx) -> tx.range(partitioned, account).keys().count());
    var hold =
        TransactionFunction.named("hold", HoldKey.class)
            .procedure((key, tx) -> tx.put(partitioned, key, 1L));
    driver =
        TestDriver.builder()
            .tables(partitioned.onExpiry(count, (key, amount) -> key.account()))
            .functions(hold)
            .build();
    driver.send(hold, FIRST, 0);
    driver.send(hold, SECOND, 1);
    driver.finish();

    assertThat(driver.outcomes(count))
        .containsExactly(Outcome.committed("ann", 10, 1L), Outcome.committed("ann", 11, 0L));
  }

  private void start(Table<HoldKey, Long> table) {
    release =
        TransactionFunction.named("release", Release.class)
            .preProcess(
                (event, keys) ->
                    keys.write(
                        REFUNDS, event.amount() == UNDECLARABLE ? null : event.hold().account()))
            .procedure(
                (event, tx) -> {
                  tx.put(
                      REFUNDS,
                      event.hold().account(),
                      tx.get(REFUNDS, event.hold().account()) + event.amount());
                  if (event.amount() == REFUSED) {
                    tx.abort("no");
                  } else if (event.amount() == RENEWED) {
                    tx.put(table, event.hold(), RENEWED);
                  }
                });
    request =
        TransactionFunction.named("request", Request.class)
            .preProcess((event, keys) -> keys.write(table, event.hold()))
            .procedure(
                (event, tx) -> {
                  if (event.amount() > 0) {
                    tx.put(table, event.hold(), event.amount());
                  } else {
                    if (tx.find(table, event.hold()).isEmpty()) {
                      throw new AbortException("gone");
                    }
                    tx.delete(table, event.hold());
                  }
                });
    holds = table.onExpiry(release, Release::new);
    driver =
        TestDriver.builder()
            .tables(holds, REFUNDS)
            .functions(request)
            .changes(holds)
            .set(TspOptions.CACHE_ROWS, 3)
            .build();
  }
}
