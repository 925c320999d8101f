package io.flinktsp.savepoint;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup.Backend;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Indexes from one run to the next, on a cluster. */
class IndexesITCase {
  public enum Status {
    OPEN,
    PAID,
    VOID
  }

  public record Key(String shop, int year, UUID id) {}

  public record Invoice(
      String reference, int number, Status status, BigDecimal amount, List<String> tags) {}

  public record Gross(String reference, BigDecimal amount) {}

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final int SHOPS = 6;
  private static final int ROWS = 600;
  private static final Comparator<Key> KEY_ORDER =
      comparing(Key::shop).thenComparing(Key::year).thenComparing(Key::id);

  /** Counts the calls of one selector. */
  private static final AtomicInteger SELECTED = new AtomicInteger();

  private static final Index<Invoice> BY_REFERENCE =
      Index.unique(
          "reference",
          String.class,
          invoice -> {
            SELECTED.incrementAndGet();
            return invoice.reference();
          });
  private static final Index<Invoice> BY_STATUS = Index.of("status", Status.class, Invoice::status);
  private static final Index<Invoice> BY_NUMBER =
      Index.unique("number", Integer.class, Invoice::number);
  private static final Index<Invoice> BY_AMOUNT =
      Index.of("amount", BigDecimal.class, Invoice::amount);
  private static final Table<Key, Invoice> PLAIN = Table.of("invoices", Key.class, Invoice.class);
  private static final Table<Key, Invoice> BY_SHOP = PLAIN.partitionedBy("shop");
  private static final Table<Key, Invoice> INDEXED = indexed(BY_SHOP);
  private static final Table<Key, Invoice> EXPIRING = BY_SHOP.withExpiry(Duration.ofDays(1));

  private final Map<Key, Invoice> expected = new HashMap<>();
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void indexesMatchTheRowsAsTheyComeAndGo(Backend backend) throws Exception {
    try (Runs runs = new Runs(CLUSTER, backend).set(TspOptions.CACHE_ROWS, 16)) {
      runs.start(2, Code.of(PLAIN));
      write(runs, 10, PLAIN, 0, ROWS, 0);
      runs.stop();

      runs.start(1, Code.of(INDEXED));
      checkIndexes(runs, 20, INDEXED);
      write(runs, 29, INDEXED, 0, 100, 1);
      runs.stopNatively();

      SELECTED.set(0);
      runs.start(3, Code.of(INDEXED));
      runs.run(30, keys -> {}, tx -> {});
      assertThat(SELECTED).as("rows that were indexed anew").hasValue(0);
      checkIndexes(runs, 31, INDEXED);
      runs.stop();

      runs.start(2, Code.of(BY_SHOP));
      write(runs, 40, BY_SHOP, 50, 300, 2);
      runs.stop();

      runs.start(3, Code.of(INDEXED));
      checkIndexes(runs, 50, INDEXED);
      runs.stop();

      Table<Key, Invoice> byYear = indexed(PLAIN.partitionedBy("shop", "year"));
      runs.start(2, Code.of(byYear));
      checkIndexes(runs, 60, byYear, 2030);
      runs.stop();

      Index<Gross> byAmount = Index.of("amount", BigDecimal.class, Gross::amount);
      Table<Key, Gross> migrated =
          Table.of("invoices", Key.class, Gross.class)
              .withMigration(
                  Invoice.class, old -> new Gross(old.reference(), old.amount().negate()))
              .partitionedBy("shop", "year")
              .withLocalIndex(byAmount);
      runs.start(3, Code.of(migrated));
      assertThat(
              runs.<List<Key>>ask(
                  70,
                  keys -> keys.readPartition(migrated, "shop 2", 2030),
                  tx -> tx.rangeBy(migrated, byAmount, "shop 2", 2030).keys().toList()))
          .isEqualTo(keysBy(comparing(Invoice::amount).reversed(), inShop(2)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLoadedTableGetsItsIndexesUnlessLiveRowsShareAValue(Backend backend) throws Exception {
    Offline offline = new Offline(CLUSTER, backend);
    String loaded = folder.resolve("loaded").toString();
    String replaced = folder.resolve("replaced").toString();
    Table<Key, Invoice> table = indexed(EXPIRING);
    List<StoredRow<Key, Invoice>> rows = rows(0);
    // The twin is in the shop of row 1.
    rows.add(StoredRow.of(key(ROWS + 1), invoice(1, 0)).withDeadline(50));
    offline.run(
        env ->
            SavepointBuilder.create(env, Runs.NAME)
                .add(table, Offline.rows(env, table, rows))
                .resetFrontier(49)
                .write(loaded));

    try (Runs runs = new Runs(CLUSTER, backend).from(loaded)) {
      assertThat(runs.refusal(3, Code.of(EXPIRING.withIndex(BY_REFERENCE))))
          .contains("unique index 'reference' of table 'invoices'", "invoice 1/0")
          .contains(key(1).toString(), key(ROWS + 1).toString());
      assertThat(runs.refusal(2, Code.of(EXPIRING.withLocalIndex(BY_NUMBER))))
          .contains("unique index 'number' of table 'invoices'");

      runs.start(1, Code.of(EXPIRING));
      runs.run(51, keys -> {}, tx -> {});
      runs.stop();
      runs.start(3, Code.of(table));
      checkIndexes(runs, 60, table);
      String indexed = runs.stop();

      List<StoredRow<Key, Invoice>> others = rows(1);
      offline.run(
          env ->
              Savepoint.open(env, indexed, Runs.NAME)
                  .rewrite()
                  .replace(table, Offline.rows(env, table, others))
                  .write(replaced));
      runs.from(replaced).start(2, Code.of(table));
      checkIndexes(runs, 70, table);
    }
  }

  /**
   * Takes the four timestamps after the given one too. The year is that of a partition which has
   * one.
   */
  private void checkIndexes(Runs runs, long time, Table<Key, Invoice> table, int... year)
      throws Exception {
    assertThat(
            runs.<List<List<Key>>>ask(
                time,
                keys -> keys.readIndex(table, BY_REFERENCE).readIndex(table, BY_STATUS),
                tx ->
                    List.of(
                        tx.rangeBy(table, BY_REFERENCE).keys().toList(),
                        tx.rangeBy(table, BY_STATUS).keys().toList())))
        .containsExactly(
            keysBy(comparing(Invoice::reference), key -> true),
            keysBy(comparing(Invoice::status), key -> true));

    List<Object[]> partitions =
        IntStream.range(0, SHOPS)
            .mapToObj(
                shop ->
                    year.length == 0
                        ? new Object[] {"shop " + shop}
                        : new Object[] {"shop " + shop, year[0]})
            .toList();
    for (Index<Invoice> index : List.of(BY_NUMBER, BY_AMOUNT)) {
      Comparator<Invoice> order =
          index.equals(BY_NUMBER) ? comparing(Invoice::number) : comparing(Invoice::amount);
      assertThat(
              runs.<List<List<Key>>>ask(
                  ++time,
                  keys -> partitions.forEach(each -> keys.readPartition(table, each)),
                  tx ->
                      partitions.stream()
                          .map(each -> tx.rangeBy(table, index, each).keys().toList())
                          .toList()))
          .isEqualTo(IntStream.range(0, SHOPS).mapToObj(n -> keysBy(order, inShop(n))).toList());
    }

    Invoice taken = expected.get(key(1));
    Key other = key(ROWS + 1 + SHOPS);
    Map<Index<Invoice>, Invoice> twins =
        Map.of(
            BY_REFERENCE, new Invoice(taken.reference, -1, Status.OPEN, taken.amount, taken.tags),
            BY_NUMBER, new Invoice("new", taken.number, Status.OPEN, taken.amount, taken.tags));
    for (var twin : twins.entrySet()) {
      assertThat(
              runs.attempt(
                      ++time,
                      keys -> keys.write(table, other),
                      tx -> tx.put(table, other, twin.getValue()))
                  .cause())
          .isEqualTo(twin.getKey().rejection());
    }
  }

  /** Gives a span of rows new values. In any round but the first, it deletes each tenth. */
  private void write(Runs runs, long time, Table<Key, Invoice> table, int from, int to, int round)
      throws Exception {
    Map<Key, Optional<Invoice>> changes = new HashMap<>();
    for (int row = from; row < to; row++) {
      changes.put(
          key(row),
          round > 0 && row % 10 == 0 ? Optional.empty() : Optional.of(invoice(row, round)));
    }
    runs.run(
        time,
        keys -> changes.keySet().forEach(key -> keys.write(table, key)),
        tx ->
            changes.forEach(
                (key, value) ->
                    value.ifPresentOrElse(
                        invoice -> tx.put(table, key, invoice), () -> tx.delete(table, key))));
    changes.forEach((key, value) -> expected.compute(key, (unused, old) -> value.orElse(null)));
  }

  /** Returns rows to load, and expects just those from now on. */
  private List<StoredRow<Key, Invoice>> rows(int round) {
    expected.clear();
    List<StoredRow<Key, Invoice>> rows = new ArrayList<>();
    for (int row = round; row < ROWS - round; row++) {
      expected.put(key(row), invoice(row, round));
      rows.add(StoredRow.of(key(row), invoice(row, round)).withDeadline(1_000));
    }
    return rows;
  }

  private List<Key> keysBy(Comparator<Invoice> order, Predicate<Key> chosen) {
    return expected.keySet().stream()
        .filter(chosen)
        .sorted(Comparator.<Key, Invoice>comparing(expected::get, order).thenComparing(KEY_ORDER))
        .toList();
  }

  private static Predicate<Key> inShop(int shop) {
    return key -> key.shop.equals("shop " + shop);
  }

  private static Table<Key, Invoice> indexed(Table<Key, Invoice> table) {
    return table
        .withIndex(BY_REFERENCE)
        .withIndex(BY_STATUS)
        .withLocalIndex(BY_NUMBER)
        .withLocalIndex(BY_AMOUNT);
  }

  private static Key key(int row) {
    return new Key("shop " + row % SHOPS, 2030, new UUID(row * 31L % 97, row));
  }

  /** Each shop has each number once. Equal amounts come in two scales. */
  private static Invoice invoice(int row, int round) {
    return new Invoice(
        "invoice " + row + "/" + round,
        1_000 * round + row / SHOPS,
        Status.values()[(row / 7 + round) % 3],
        BigDecimal.valueOf((row * 13L + round) % 41 - 20, 1).setScale(row % 5 == 0 ? 3 : 1),
        new ArrayList<>(List.of("tag " + row)));
  }
}
