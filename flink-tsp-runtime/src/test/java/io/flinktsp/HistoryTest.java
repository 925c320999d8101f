package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.Version;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HistoryTest {
  public record Price(String shop, BigDecimal amount) {}

  private static final Duration RETENTION = Duration.ofMillis(100);
  private static final Table<String, Long> BALANCES =
      Table.of("balances", String.class, Long.class).withHistory(RETENTION);
  private static final Table<Price, List<String>> ITEMS =
      Table.of("items", TypeInformation.of(Price.class), Types.LIST(Types.STRING))
          .partitionedBy("shop")
          .withHistory(RETENTION);
  private static final Table<UUID, Long> LEASES =
      Table.of("leases", UUID.class, Long.class)
          .withExpiry(Duration.ofMillis(10))
          .withHistory(RETENTION);

  private final Scripted script =
      new Scripted(
          TestDriver.builder().tables(BALANCES, ITEMS, LEASES).set(TspOptions.CACHE_ROWS, 3));

  @AfterEach
  void close() {
    script.close();
  }

  @Test
  void aRowIsReadAsOfAnyTimestampWithinTheRetention() {
    write(BALANCES, "ann", 10, 1L);
    write(BALANCES, "ann", 20, 2L);
    write(BALANCES, "ann", 30, null);
    script.driver.restore();
    write(BALANCES, "ann", 40, 4L);

    assertThat(asOf(BALANCES, "ann", 9, 10, 19, 20, 30, 39, 40, 41))
        .isEqualTo("[null, 1, 1, 2, null, null, 4, 4]");
    assertThat(versions(BALANCES, "ann", 10, 40)).isEqualTo("[10=1, 20=2, 30=null]");
    assertThat(versions(BALANCES, "ann", 11, 1000)).isEqualTo("[20=2, 30=null, 40=4]");
  }

  @Test
  void aRowThatWasWrittenLongAgoOrLoadedHasItsValueThroughout() {
    script.driver.put(BALANCES, "bob", 7L);
    write(BALANCES, "ann", 1, 1L);
    write(BALANCES, "bob", 950, 8L);
    script.skipTo(1000);

    assertThat(asOf(BALANCES, "ann", 900)).isEqualTo("[1]");
    assertThat(asOf(BALANCES, "bob", 949, 950)).isEqualTo("[7, 8]");
  }

  @Test
  void askingBeyondTheRetentionOrTheFutureFailsEvenIfCaught() {
    script.skipTo(1000);

    assertThat(script.run(tx -> catchThrowable(() -> tx.findAsOf(BALANCES, "ann", 899))))
        .isEqualTo(
            "failed: The key ann of table 'balances' was asked for as of 899, but the table's retention of PT0.1S goes back only to 900");
    assertThat(versions(BALANCES, "ann", 900, 950)).contains("goes back only to 901");
    assertThat(asOf(BALANCES, "ann", 2000)).contains("after the transaction's own timestamp 1002");
    assertThat(script.run(keys -> {}, tx -> tx.findAsOf(BALANCES, "ann", 1000)))
        .contains("pre-process did not declare it");
  }

  @Test
  void eachCommitOfATimestampIsAVersionAndNothingElseIs() {
    var add =
        TransactionFunction.named("add", Long.class)
            .preProcess((amount, keys) -> keys.write(BALANCES, "ann"))
            .procedure(
                String.class,
                (amount, tx) -> {
                  tx.put(BALANCES, "ann", -1L);
                  tx.put(BALANCES, "ann", amount);
                  return amount < 0
                      ? tx.abort("no")
                      : tx.versions(BALANCES, "ann", 0, 6).map(Version::value).toList()
                          + " "
                          + tx.findAsOf(BALANCES, "ann", 5);
                });
    try (TestDriver driver = TestDriver.builder().tables(BALANCES).functions(add).build()) {
      LongStream.of(1, 2, -3, 4).forEach(amount -> driver.send(add, amount, 5));
      driver.finish();

      assertThat(driver.outcomes(add))
          .extracting(Outcome::result)
          .containsExactly("[] Optional.empty", "[1] Optional[1]", null, "[1, 2] Optional[2]");
    }
  }

  @Test
  void keysThatDifferOnlyInScaleHaveTheirOwnPastWhichNoReaderCanChange() {
    Price one = new Price("a", new BigDecimal("1.0"));
    Price same = new Price("a", new BigDecimal("1.00"));
    write(ITEMS, one, 10, new ArrayList<>(List.of("tea")));
    write(ITEMS, same, 20, new ArrayList<>(List.of("nuts")));
    write(ITEMS, one, 30, new ArrayList<>());
    script.run(
        tx ->
            tx.findAsOf(ITEMS, one, 15).orElseThrow().add("spoilt")
                && tx.versions(ITEMS, one, 0, 15)
                    .allMatch(version -> version.value().add("spoilt")));

    assertThat(versions(ITEMS, one, 0, 100)).isEqualTo("[10=[tea], 30=[]]");
    assertThat(asOf(ITEMS, same, 15, 25)).isEqualTo("[null, [nuts]]");
  }

  @Test
  void aRowThatHasExpiredIsStillThereInThePast() {
    UUID lease = new UUID(0, 1);
    write(LEASES, lease, 10, 1L);
    LongStream.range(30, 60).forEach(time -> write(LEASES, new UUID(1, time), time, 0L));
    script.driver.restore();

    assertThat(asOf(LEASES, lease, 20, 21)).isEqualTo("[1, null]");
    write(LEASES, lease, 70, null);
    write(LEASES, lease, 80, 2L);
    assertThat(asOf(LEASES, lease, 20, 21, 80)).isEqualTo("[1, null, 2]");
    assertThat(versions(LEASES, lease, 0, 100)).isEqualTo("[10=1, 80=2]");
  }

  @Test
  void aTableWithoutHistoryFailsTheTransaction() {
    Table<Long, Long> plain = Table.of("plain", Long.class, Long.class);
    try (Scripted other = new Scripted(TestDriver.builder().tables(plain))) {
      assertThat(other.run(tx -> tx.findAsOf(plain, 1L, 0))).endsWith("lacks withHistory()");
    }
  }

  private <K, V> void write(Table<K, V> table, K key, long timestamp, V value) {
    script.skipTo(timestamp);
    String outcome =
        script.run(
            keys -> keys.write(table, key),
            tx -> {
              if (value == null) {
                tx.delete(table, key);
              } else {
                tx.put(table, key, value);
              }
              return "done";
            });
    assertThat(outcome).isEqualTo("done");
  }

  private <K> String asOf(Table<K, ?> table, K key, long... timestamps) {
    return script.run(
        keys -> keys.read(table, key),
        tx ->
            LongStream.of(timestamps)
                .mapToObj(at -> tx.findAsOf(table, key, at).orElse(null))
                .toList());
  }

  private <K> String versions(Table<K, ?> table, K key, long from, long to) {
    return script.run(
        keys -> keys.read(table, key),
        tx ->
            tx.versions(table, key, from, to)
                .map(version -> version.timestamp() + "=" + version.value())
                .toList());
  }
}
