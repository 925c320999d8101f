package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Keys;
import io.flinktsp.api.PreProcess;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Range;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PartitionsTest {
  public record EntryKey(UUID account, LocalDate day, long number) {}

  public record PriceKey(int market, BigDecimal price) {}

  private static final UUID ANN = new UUID(1, 1);
  private static final UUID BOB = new UUID(1, 2);
  private static final LocalDate MONDAY = LocalDate.of(2024, 1, 1);
  private static final Table<EntryKey, String> ENTRIES =
      Table.of("entries", EntryKey.class, String.class).partitionedBy("account");

  @AutoClose private final Scripted test = new Scripted(builder(ENTRIES));

  @Test
  void aRangeHasItsPrefixBoundsDirectionAndLimit() {
    fill(ANN, 3, 3);
    fill(BOB, 1, 1);
    test.driver.restore();
    LocalDate tuesday = MONDAY.plusDays(1);

    assertThat(read(tx -> tx.range(ENTRIES, ANN)))
        .isEqualTo("[0.0, 0.1, 0.2, 1.0, 1.1, 1.2, 2.0, 2.1, 2.2]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN, tuesday))).isEqualTo("[1.0, 1.1, 1.2]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN, tuesday, 1))).isEqualTo("[1.1]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).greaterThan(tuesday)))
        .isEqualTo("[2.0, 2.1, 2.2]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).lessThan(tuesday))).isEqualTo("[0.0, 0.1, 0.2]");
    assertThat(
            read(tx -> tx.range(ENTRIES, ANN).atLeast(tuesday, 2).atMost(tuesday.plusDays(1), 0)))
        .isEqualTo("[1.2, 2.0]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).atMost(tuesday).descending().limit(4)))
        .isEqualTo("[1.2, 1.1, 1.0, 0.2]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).lessThan(key(ANN, 1, 1)).descending().limit(2)))
        .isEqualTo("[1.0, 0.2]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).atMost(key(BOB, 0, 0)).descending().limit(1)))
        .isEqualTo("[2.2]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).atLeast(tuesday).lessThan(MONDAY)))
        .isEqualTo("[]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).limit(0))).isEqualTo("[]");
    assertThat(
            test.run(
                keys -> keys.readPartition(ENTRIES, ANN),
                tx -> tx.scan(ENTRIES, key(ANN, 0, 2), key(ANN, 1, 1)).count()))
        .isEqualTo("2");
  }

  @Test
  void aRangeSeesTheWritesBeforeItAndNoneAfter() {
    fill(ANN, 1, 3);

    String seen =
        test.run(
            keys -> keys.writePartition(ENTRIES, ANN),
            tx -> {
              tx.delete(ENTRIES, key(ANN, 0, 0));
              tx.put(ENTRIES, key(ANN, 0, 7), "own");
              return tx.range(ENTRIES, ANN).stream()
                  .map(
                      row -> {
                        tx.put(ENTRIES, key(ANN, 1, row.getKey().number()), "later");
                        return row.getValue();
                      })
                  .toList();
            });

    assertThat(seen).isEqualTo("[0.1, 0.2, own]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN)))
        .isEqualTo("[0.1, 0.2, own, later, later, later]");
  }

  @Test
  void pagingBackwardsHasNoGapAndNoRepeatWhileMoreRowsCome() {
    fill(ANN, 1, 500);
    List<EntryKey> seen = new ArrayList<>(List.of(key(ANN, 0, 500)));
    for (int page = 0; page < 26; page++) {
      test.driver.put(ENTRIES, key(ANN, 0, 500 + page), "new");
      test.run(
          keys -> keys.readPartition(ENTRIES, ANN),
          tx ->
              seen.addAll(
                  tx
                      .range(ENTRIES, ANN)
                      .lessThan(seen.get(seen.size() - 1))
                      .descending()
                      .limit(20)
                      .stream()
                      .map(Map.Entry::getKey)
                      .toList()));
    }

    assertThat(seen)
        .map(EntryKey::number)
        .isEqualTo(LongStream.iterate(500, n -> n >= 0, n -> n - 1).boxed().toList());
  }

  @Test
  void aComponentBoundsAllScalesOfADecimalAndAWholeKeyOnlyItsOwn() {
    Table<PriceKey, String> prices =
        Table.of("prices", PriceKey.class, String.class).partitionedBy("market");
    try (Scripted book = new Scripted(builder(prices))) {
      Stream.of("2", "1.00", "1.0", "-3")
          .forEach(price -> book.driver.put(prices, new PriceKey(1, new BigDecimal(price)), price));
      Consumer<Keys> market = keys -> keys.readPartition(prices, 1L);

      assertThat(book.run(market, tx -> valuesOf(tx.range(prices, 1).atMost(BigDecimal.ONE))))
          .isEqualTo("[-3, 1.0, 1.00]");
      assertThat(
              book.run(
                  market,
                  tx ->
                      valuesOf(
                          tx.range(prices, 1).greaterThan(new PriceKey(1, new BigDecimal("1.0"))))))
          .isEqualTo("[1.00, 2]");
    }
  }

  @Test
  void aTransactionThatDeclaresRowsMayUseOnlyThose() {
    EntryKey first = key(ANN, 0, 0);
    EntryKey second = key(ANN, 0, 1);
    fill(ANN, 1, 3);
    Consumer<Keys> rows = keys -> keys.read(ENTRIES, first).write(ENTRIES, second);

    assertThat(test.run(rows, tx -> put(tx, second, tx.get(ENTRIES, first)))).isEqualTo("0.0");
    assertThat(test.run(rows, tx -> put(tx, first, "")))
        .contains("number=0] of table 'entries' was written, but");
    assertThat(test.run(rows, tx -> tx.find(ENTRIES, key(ANN, 0, 2))))
        .contains("number=2] of table 'entries' was used, but");
    assertThat(test.run(rows, tx -> valuesOf(tx.range(ENTRIES, ANN))))
        .contains("partition " + ANN + " of table 'entries' was used, but");
  }

  @Test
  void declarationsOfRowsAndOfTheirPartitionAddUpInAnyOrder() {
    EntryKey first = key(ANN, 0, 0);
    EntryKey second = key(ANN, 0, 1);
    for (Consumer<Keys> declaration :
        List.<Consumer<Keys>>of(
            keys -> keys.readPartition(ENTRIES, ANN).write(ENTRIES, first),
            keys -> keys.write(ENTRIES, first).readPartition(ENTRIES, ANN))) {
      assertThat(
              test.run(declaration, tx -> put(tx, first, "a") + valuesOf(tx.range(ENTRIES, ANN))))
          .isEqualTo("a[a]");
      assertThat(test.run(declaration, tx -> put(tx, second, "b"))).contains("was written, but");
    }
    assertThat(
            test.run(
                keys -> keys.read(ENTRIES, first).writePartition(ENTRIES, ANN),
                tx -> put(tx, second, "b")))
        .isEqualTo("b");
    assertThat(
            test.run(keys -> keys.writePartition(ENTRIES, ANN), tx -> put(tx, key(BOB, 0, 0), "")))
        .contains("was used, but");
  }

  @Test
  void componentsThatDoNotFitAreNamed() {
    assertThat(test.run(keys -> keys.readPartition(ENTRIES, "ann"), tx -> 0))
        .contains("'account'", "type UUID, but was given the String ann");
    assertThat(test.run(keys -> keys.readPartition(ENTRIES), tx -> 0))
        .contains("has the components [account], but was given []");
    assertThat(read(tx -> tx.range(ENTRIES))).contains("across partitions", "[account]");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).atLeast(5))).contains("'day'", "type LocalDate");
    assertThat(read(tx -> tx.range(ENTRIES, ANN, MONDAY, 1).atLeast(5)))
        .contains("[account, day, number], but 4 were given");
    assertThat(read(tx -> tx.range(ENTRIES, ANN).limit(-1))).contains("must not be negative");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Scripted(builder(ENTRIES.partitionedBy("day"))))
        .withMessageContainingAll("'entries'", "[account, day, number]");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> new Scripted(builder(Table.of("t", Long.class, Long.class).partitionedBy("key"))))
        .withMessageContaining("no record, POJO, tuple or row");
  }

  @Test
  void theFieldsOfRowsMakePartitionsAndMayBeNull() {
    Table<Row, Long> table =
        Table.of(
                "t",
                Types.ROW_NAMED(new String[] {"tenant", "id"}, Types.STRING, Types.INT),
                Types.LONG)
            .partitionedBy("tenant");
    try (Scripted rows = new Scripted(builder(table))) {
      rows.driver.put(table, Row.of(null, 1), 1L);
      rows.driver.put(table, Row.of("a", 2), 2L);
      rows.driver.put(table, Row.of("ab", 3), 3L);
      String nobody = null;

      assertThat(
              rows.run(
                  keys -> keys.readPartition(table, "a"), tx -> valuesOf(tx.range(table, "a"))))
          .isEqualTo("[2]");
      assertThat(
              rows.run(
                  keys -> keys.readPartition(table, nobody),
                  tx -> valuesOf(tx.range(table, nobody))))
          .isEqualTo("[1]");
    }
  }

  @Test
  void expiredRowsAreMissingAndTakeNoPlaceInALimit() {
    Table<Long, Long> table =
        Table.of("t", Long.class, Long.class).unpartitioned().withExpiry(Duration.ofMillis(10));
    try (Scripted brief = new Scripted(builder(table))) {
      for (long key = 1; key <= 8; key++) {
        long written = key;
        brief.run(
            keys -> keys.writeAll(table),
            tx -> {
              tx.put(table, written, tx.timestamp());
              return null;
            });
      }
      brief.skipTo(15);

      assertThat(brief.run(keys -> keys.readAll(table), tx -> valuesOf(tx.range(table).limit(2))))
          .isEqualTo("[5, 6]");
      assertThat(brief.run(keys -> keys.readAll(table), tx -> tx.find(table, 5L)))
          .isEqualTo("Optional.empty");
    }
  }

  @Test
  void aTransactionBeyondItsLimitsFailsAtOnceAndWritesNothing() {
    try (Scripted limited =
        new Scripted(
            builder(ENTRIES)
                .set(TspOptions.MAX_TRANSACTION_ROWS, 50)
                .set(TspOptions.MAX_TRANSACTION_SIZE, MemorySize.parse("4kb")))) {
      Function<String, String> writeForEver =
          value ->
              limited.run(
                  keys -> keys.writePartition(ENTRIES, ANN),
                  tx ->
                      LongStream.range(0, Long.MAX_VALUE)
                          .allMatch(n -> put(tx, key(ANN, 0, n), value) != null));

      assertThat(writeForEver.apply(""))
          .contains("more rows than tsp.limits.transaction-rows, which is 50", "'entries'");
      assertThat(writeForEver.apply("x".repeat(500)))
          .contains("more bytes than tsp.limits.transaction-size, which is 4096");
      assertThat(limited.driver.find(ENTRIES, key(ANN, 0, 0))).isEmpty();
    }
  }

  @Test
  void aStreamEndsWithItsProcedure() {
    List<Stream<?>> kept = new ArrayList<>();
    test.run(
        keys -> keys.readPartition(ENTRIES, ANN), tx -> kept.add(tx.range(ENTRIES, ANN).stream()));

    assertThatThrownBy(() -> kept.get(0).toList())
        .hasMessageContaining("after its procedure had returned");
  }

  @Test
  void preProcessKnowsTheTimeOfEventsLateEventsAndFollowUps() {
    Table<Long, Long> perTime = Table.of("per time", Long.class, Long.class).withDefault(0L);
    PreProcess<Long> declare = (amount, keys) -> keys.write(perTime, keys.timestamp());
    Procedure.Action<Long> add =
        (amount, tx) -> tx.put(perTime, tx.timestamp(), tx.get(perTime, tx.timestamp()) + amount);
    var later = TransactionFunction.named("later", Long.class).preProcess(declare).procedure(add);
    var spend =
        TransactionFunction.named("spend", Long.class)
            .preProcess(declare)
            .schedules(later, Duration.ZERO)
            .procedure(
                (amount, tx) -> {
                  add.apply(amount, tx);
                  tx.schedule(later, -amount, Duration.ofMillis(100));
                });

    try (TestDriver driver =
        builder(perTime).functions(spend).set(TspOptions.RUN_LATE_EVENTS, true).build()) {
      driver.send(spend, 1L, 5);
      driver.watermark(10);
      driver.send(spend, 2L, 7);
      driver.restore();
      driver.finish();

      assertThat(
              Stream.of(5L, 11L, 105L, 111L).map(time -> driver.find(perTime, time).orElseThrow()))
          .containsExactly(1L, 2L, -1L, -2L);
    }
  }

  /** Pages of three rows make trees of several levels. */
  private static TestDriver.Builder builder(Table<?, ?> table) {
    return TestDriver.builder().tables(table).set(TspOptions.CACHE_ROWS, 3);
  }

  private void fill(UUID account, int days, int numbers) {
    for (int day = days - 1; day >= 0; day--) {
      for (int number = 0; number < numbers; number++) {
        test.driver.put(ENTRIES, key(account, day, number), day + "." + number);
      }
    }
  }

  private String read(Function<Transaction, Range<EntryKey, String>> range) {
    return test.run(keys -> keys.readPartition(ENTRIES, ANN), tx -> valuesOf(range.apply(tx)));
  }

  private static String put(Transaction tx, EntryKey key, String value) {
    tx.put(ENTRIES, key, value);
    return value;
  }

  static List<?> valuesOf(Range<?, ?> range) {
    return range.stream().map(Map.Entry::getValue).toList();
  }

  private static EntryKey key(UUID account, int day, long number) {
    return new EntryKey(account, MONDAY.plusDays(day), number);
  }
}
