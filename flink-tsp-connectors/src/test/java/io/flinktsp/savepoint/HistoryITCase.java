package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup.Backend;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The history of rows from one run to the next, on a cluster. */
class HistoryITCase {
  public enum Currency {
    EUR,
    USD
  }

  public record Key(UUID account, Currency currency) {}

  public record Balance(BigDecimal amount, List<String> notes) {
    @Override
    public String toString() {
      return amount.toString();
    }
  }

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final Duration SHORT = Duration.ofMillis(100);
  private static final Duration LONG = Duration.ofDays(1);
  private static final List<Key> KEYS =
      IntStream.range(0, 12)
          .mapToObj(row -> new Key(new UUID(7, row / 2), Currency.values()[row % 2]))
          .toList();

  @ParameterizedTest
  @EnumSource
  void thePastFollowsEachChangeOrSaysWhereItBegins(Backend backend) throws Exception {
    var kept = table("kept").withHistory(LONG);
    var moved = table("moved").withHistory(LONG);
    var later = table("later");
    var longer = table("longer").withHistory(SHORT);
    var paused = table("paused").withHistory(LONG);
    try (Runs runs = new Runs(CLUSTER, backend).set(TspOptions.CACHE_ROWS, 4)) {
      runs.start(2, Code.of(kept, moved, later, longer, paused));
      for (long time : List.of(10L, 20L, 250L, 300L)) {
        write(runs, time, List.of(kept, moved, later, longer, paused));
      }
      runs.stop();

      moved = moved.partitionedBy("account");
      later = later.withHistory(LONG);
      longer = longer.withHistory(LONG);
      paused = table("paused");
      runs.start(3, Code.of(kept, moved, later, longer, paused));
      write(runs, 400, List.of(kept, moved, later, longer, paused));
      assertThat(asOf(runs, 401, moved, 9, 10, 249, 300, 400)).isEqualTo("- 0.10 0.20 3.00 4.00");
      runs.stopNatively();

      Table<Key, Long> migrated =
          Table.of("moved", Key.class, Long.class)
              .withMigration(Balance.class, old -> old.amount().unscaledValue().longValue())
              .withHistory(LONG);
      paused = paused.withHistory(LONG);
      runs.start(2, Code.of(kept, migrated, later, longer, paused));
      write(runs, 500, List.of(kept, later, longer, paused));

      assertThat(asOf(runs, 501, kept, 9, 10, 20, 399, 400, 500))
          .isEqualTo("- 0.10 0.20 3.00 4.00 5.00");
      assertThat(asOf(runs, 502, migrated, 9, 10, 249, 300, 400)).isEqualTo("- 10 20 300 400");
      assertThat(asOf(runs, 503, later, 300, 400, 500)).isEqualTo("3.00 4.00 5.00");
      assertThat(failureAsOf(runs, 504, later, 299)).contains("history begins at 300");
      assertThat(asOf(runs, 505, longer, 200, 250, 500)).isEqualTo("0.20 2.50 5.00");
      assertThat(failureAsOf(runs, 506, longer, 199)).contains("history begins at 200");
      assertThat(asOf(runs, 507, paused, 401, 499, 500)).isEqualTo("4.00 4.00 5.00");
      assertThat(failureAsOf(runs, 508, paused, 400)).contains("history begins at 401");
      assertThat(
              runs.<List<String>>ask(
                  509,
                  reading(migrated),
                  tx ->
                      tx.versions(migrated, KEYS.get(3), 20, 400)
                          .map(version -> version.timestamp() + "=" + version.value())
                          .toList()))
          .containsExactly("20=20", "250=250", "300=300");
    }
  }

  @Test
  void inArrivalOrderThePastGoesByTheClock() throws Exception {
    var kept = table("kept").withHistory(LONG);
    var later = table("later").withHistory(LONG);
    var afterDrain = table("after drain").withHistory(LONG);
    try (Runs runs =
        new Runs(CLUSTER, Backend.ROCKSDB).set(TspOptions.ORDER, TspOptions.Order.ARRIVAL)) {
      runs.start(1, Code.of(kept, table("later"), table("after drain")));
      long first = write(runs, 1, List.of(kept, table("later"), table("after drain")));
      runs.stop();
      runs.start(3, Code.of(kept, later, table("after drain")));
      long second = write(runs, 2, List.of(kept, later));
      runs.drain();
      runs.start(2, Code.of(kept, later, afterDrain));
      long third = write(runs, 3, List.of(kept, later, afterDrain));

      assertThat(asOf(runs, 4, kept, first - 1, first, second - 1, second, third))
          .isEqualTo("- 0.01 0.01 0.02 0.03");
      assertThat(asOf(runs, 5, later, second, third - 1, third)).isEqualTo("0.02 0.02 0.03");
      assertThat(failureAsOf(runs, 6, later, first - 1)).contains("history begins at");
      assertThat(asOf(runs, 7, afterDrain, third)).isEqualTo("0.03");
      assertThat(failureAsOf(runs, 8, afterDrain, first)).contains("history begins at");
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatIsBeyondTheRetentionLeavesTheState(Backend backend) throws Exception {
    var plain = Table.of("plain", Key.class, String.class).withHistory(SHORT);
    var ordered =
        Table.of("ordered", Key.class, String.class).partitionedBy("account").withHistory(SHORT);
    var other = table("other");
    List<Key> many =
        LongStream.range(0, 300).mapToObj(n -> new Key(new UUID(8, n), Currency.EUR)).toList();
    try (Runs runs = new Runs(CLUSTER, backend)) {
      runs.start(2, Code.of(plain, ordered, other));
      fill(runs, 1, many, "x".repeat(1_000), List.of(plain, ordered));
      fill(runs, 2, many, "", List.of(plain, ordered));
      long full = sizeOf(runs.savepoint());
      for (long time = 50; time <= 500; time += 50) {
        write(runs, time, List.of(other));
      }
      long quiet = sizeOf(runs.savepoint());
      for (long time = 550; time <= 1_500; time += 50) {
        fill(runs, time, KEYS, "x".repeat(2_000), List.of(plain, ordered));
      }
      long busy = sizeOf(runs.stop());

      assertThat(full).isGreaterThan(1_200_000);
      assertThat(quiet).isLessThan(100_000);
      // Of the twenty rounds, that is the rows and at most two retentions.
      assertThat(busy - quiet).isLessThan(7L * 2 * KEYS.size() * 2_000);
    }
  }

  private static Table<Key, Balance> table(String name) {
    return Table.of(name, Key.class, Balance.class);
  }

  /** Sets all rows to as many cents as the time, and returns the transaction's timestamp. */
  private static long write(Runs runs, long time, List<Table<Key, Balance>> tables)
      throws Exception {
    return fill(
        runs,
        time,
        KEYS,
        new Balance(BigDecimal.valueOf(time, 2), new ArrayList<>(List.of("note"))),
        tables);
  }

  private static <V> long fill(
      Runs runs, long time, List<Key> rows, V value, List<Table<Key, V>> tables) throws Exception {
    return runs.ask(
        time,
        keys -> tables.forEach(table -> rows.forEach(key -> keys.write(table, key))),
        tx -> {
          tables.forEach(table -> rows.forEach(key -> tx.put(table, key, value)));
          return tx.timestamp();
        });
  }

  /** Returns the values that all rows had at the timestamps, with a dash where they had none. */
  private static String asOf(Runs runs, long time, Table<Key, ?> table, long... timestamps)
      throws Exception {
    List<String> byRow =
        runs.ask(
            time,
            reading(table),
            tx -> KEYS.stream().map(key -> valuesOf(tx, table, key, timestamps)).toList());
    assertThat(byRow).containsOnly(byRow.get(0));
    return byRow.get(0);
  }

  private static String valuesOf(Transaction tx, Table<Key, ?> table, Key key, long... timestamps) {
    return String.join(
        " ",
        LongStream.of(timestamps)
            .mapToObj(at -> tx.findAsOf(table, key, at).map(Object::toString).orElse("-"))
            .toList());
  }

  private static String failureAsOf(Runs runs, long time, Table<Key, ?> table, long timestamp)
      throws Exception {
    return runs.attempt(time, reading(table), tx -> valuesOf(tx, table, KEYS.get(0), timestamp))
        .cause();
  }

  private static Consumer<Keys> reading(Table<Key, ?> table) {
    return keys -> KEYS.forEach(key -> keys.read(table, key));
  }

  private static long sizeOf(String savepoint) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(URI.create(savepoint)))) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }
}
