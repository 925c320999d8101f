package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CountersTest {
  public record Till(UUID shop, LocalDate day) {}

  private static final Till TILL = new Till(new UUID(1, 2), LocalDate.of(2030, 1, 2));
  private static final Table<Till, BigDecimal> TAKINGS =
      Table.of("takings", Till.class, BigDecimal.class).asCounter();
  private static final Table<String, Long> VISITS =
      Table.of("visits", String.class, Long.class).asCounter();
  private static final Table<String, Long> PLAIN = Table.of("plain", String.class, Long.class);
  private static final ConsistentRead<String> ROWS =
      ConsistentRead.scan("rows", Types.STRING).over(VISITS, (page, visits) -> page + "=" + visits);

  @AutoClose
  private final Scripted job =
      new Scripted(TestDriver.builder().tables(TAKINGS, VISITS, PLAIN).reads(ROWS));

  @Test
  void aReadHasAllCommittedAddsAndItsOwn() {
    add(new BigDecimal("1.50"));
    add(new BigDecimal("-0.125"));
    job.run(
        keys -> keys.add(TAKINGS, TILL),
        tx -> {
          tx.add(TAKINGS, TILL, BigDecimal.TEN);
          return tx.abort("no");
        });
    job.driver.restore();

    assertThat(
            job.run(
                keys -> keys.add(TAKINGS, TILL).read(TAKINGS, TILL),
                tx -> {
                  tx.add(TAKINGS, TILL, BigDecimal.ONE);
                  return tx.get(TAKINGS, TILL);
                }))
        .isEqualTo("2.375");
    assertThat(job.driver.find(TAKINGS, TILL)).contains(new BigDecimal("2.375"));
  }

  @Test
  void aMissingCounterIsZeroAndOneCanBeSetAndDeleted() {
    assertThat(job.run(tx -> tx.get(VISITS, "a") + " " + tx.find(VISITS, "a")))
        .isEqualTo("0 Optional.empty");
    job.run(
        keys -> keys.write(VISITS, "a").write(VISITS, "b"),
        tx -> {
          tx.add(VISITS, "a", 5L);
          tx.put(VISITS, "a", 7L);
          tx.add(VISITS, "a", 1L);
          tx.add(VISITS, "b", 1L);
          tx.delete(VISITS, "b");
          return null;
        });
    job.driver.request(ROWS, "now", 10);
    job.driver.finish();

    assertThat(job.driver.readings(ROWS))
        .filteredOn(reading -> reading.kind() == Reading.Kind.ROW)
        .extracting(Reading::value)
        .containsExactly("a=8");
  }

  @Test
  void addsOfSeveralWorkersAreAllCounted() {
    var visit =
        TransactionFunction.named("visit", Long.class)
            .preProcess((n, keys) -> keys.add(VISITS, "a"))
            .procedure((n, tx) -> tx.add(VISITS, "a", n));
    try (TestDriver driver =
        TestDriver.builder()
            .tables(VISITS)
            .functions(visit)
            .set(TspOptions.WORKERS, 4)
            .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
            .runningTwice()
            .build()) {
      LongStream.rangeClosed(1, 20_000).forEach(n -> driver.send(visit, n, 1));
      driver.finish();

      assertThat(driver.find(VISITS, "a")).contains(20_000L * 20_001 / 2);
    }
  }

  @Test
  void aMisuseFailsItsTransactionAndSaysWhy() {
    assertThat(job.run(keys -> keys.add(VISITS, "a"), tx -> tx.get(VISITS, "a")))
        .contains("key a of table 'visits'", "declared it for adding");
    assertThat(
            job.run(
                keys -> keys.add(VISITS, "a"),
                tx -> {
                  tx.put(VISITS, "a", 1L);
                  return null;
                }))
        .contains("declared it for adding");
    assertThat(job.run(keys -> keys.add(PLAIN, "a"), tx -> null))
        .contains("'plain'", "lacks asCounter()");
    assertThat(
            job.run(
                tx -> {
                  tx.add(PLAIN, "a", 1L);
                  return null;
                }))
        .contains("'plain'", "lacks asCounter()");
    assertThat(job.run(tx -> tx.scan(VISITS).count()))
        .contains("has counters. Use a consistent read.");
    assertThat(add(new BigDecimal("1e999999999"))).contains("over 100 digits");
    assertThat(add(new BigDecimal("1e-101"))).contains("over 100 digits");
    assertThat(add(null)).contains("was given null");
    assertThat(job.driver.find(TAKINGS, TILL)).isEmpty();
  }

  @Test
  void whatNeedsTheTotalAtEachAddIsRefused() {
    assertRefused(
        TestDriver.builder().tables(VISITS.withInvariant(visits -> visits >= 0, "negative")),
        "no invariant");
    assertRefused(TestDriver.builder().tables(VISITS.withExpiry(Duration.ofDays(1))), "no expiry");
    assertRefused(
        TestDriver.builder().tables(VISITS.withTrigger((key, before, after, tx) -> {})),
        "no trigger");
    assertRefused(TestDriver.builder().tables(VISITS.withDefault(1L)), "no default but zero");
    assertRefused(TestDriver.builder().tables(VISITS).changes(VISITS), "no change stream");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              var unused = Table.of("rates", String.class, Double.class).asCounter();
            })
        .withMessageContaining("counters are Long or BigDecimal");
  }

  @Test
  void whatWouldTieAReferenceTableToOneShardIsRefused() {
    assertRefused(
        TestDriver.builder().tables(PLAIN.asReference().unpartitioned()),
        "is a reference table, so it can have no partitions");
    assertRefused(
        TestDriver.builder().tables(PLAIN.withHistory(Duration.ofDays(1)).asReference()),
        "no history");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              var unused = VISITS.asReference();
            })
        .withMessageContaining("cannot be both");
  }

  private String add(BigDecimal amount) {
    return job.run(
        keys -> keys.add(TAKINGS, TILL),
        tx -> {
          tx.add(TAKINGS, TILL, amount);
          return null;
        });
  }

  private static void assertRefused(TestDriver.Builder builder, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Scripted(builder))
        .withMessageContaining(reason);
  }
}
