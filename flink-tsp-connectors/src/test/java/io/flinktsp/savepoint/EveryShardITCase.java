package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Reference tables, counters and the timers of partitions, through upgrades and the savepoint
 * tools.
 */
class EveryShardITCase {
  public record Till(UUID shop, int number) {}

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);

  private static final String NAME = "shops";
  private static final int SHOPS = 12;
  private static final Till TILL = new Till(new UUID(5, 6), 7);
  private static final Table<Integer, Long> SALES =
      Table.of("sales", Integer.class, Long.class).withDefault(0L);
  private static final Table<Integer, BigDecimal> PRICES =
      Table.of("prices", Integer.class, BigDecimal.class);
  private static final Table<Till, BigDecimal> TAKINGS =
      Table.of("takings", Till.class, BigDecimal.class);

  @AutoClose private final Stage stage = new Stage();
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(Backend.class)
  void plainTablesBecomeThemAndALogRebuildsThem(Backend backend) throws Exception {
    Offline offline = new Offline(CLUSTER, backend);
    String loaded = folder.resolve("loaded").toString();
    offline.run(
        env ->
            SavepointBuilder.create(env, NAME)
                .add(
                    PRICES,
                    Offline.rows(env, PRICES, List.of(StoredRow.of(1, new BigDecimal("2.50")))))
                .add(
                    TAKINGS,
                    Offline.rows(env, TAKINGS, List.of(StoredRow.of(TILL, BigDecimal.TEN))))
                .write(loaded));
    CommandLog log = CommandLog.at(folder.resolve("log").toString());

    String first = sell(Setup.on(backend).set(TspOptions.SHARDS, 3).from(loaded), 10, log);
    String second = sell(Setup.on(backend).set(TspOptions.SHARDS, 2).from(first), 20, log);
    String rebuilt = folder.resolve("rebuilt").toString();
    offline.run(
        env ->
            log.replay(Savepoint.open(env, first, NAME), tables(), List.of(sale(true)), rebuilt));

    // Each sale adds its price at once, and again when its timer fires in the next run.
    assertThat(offline.export(first, NAME, TAKINGS.asCounter()))
        .containsExactly(StoredRow.of(TILL, new BigDecimal("40.00")));
    for (String savepoint : List.of(second, rebuilt)) {
      assertThat(offline.export(savepoint, NAME, TAKINGS.asCounter()))
          .containsExactly(StoredRow.of(TILL, new BigDecimal("100.00")));
      assertThat(offline.export(savepoint, NAME, PRICES))
          .containsExactly(StoredRow.of(1, new BigDecimal("2.50")));
      assertThat(offline.export(savepoint, NAME, SALES))
          .hasSize(SHOPS)
          .allMatch(row -> row.value() == 3);
    }
    assertThatThrownBy(() -> offline.export(second, NAME, TAKINGS))
        .hasMessageContaining("'takings' was stored as counters");
    try (Job job = submit(Setup.on(backend).from(second), sale(false), log)) {
      assertThat(job.awaitFailure())
          .contains("pending timers of function 'settle' in its partitions");
    }
  }

  private String sell(Setup setup, long timestamp, CommandLog log) throws Exception {
    int before = stage.values("outcomes").size();
    IntStream.range(0, SHOPS).forEach(shop -> stage.play(new Cue.Send(0, shop, timestamp)));
    stage.play(new Cue.Watermark(timestamp));
    try (Job job = submit(setup, sale(true), log)) {
      job.await(
          "the sales", () -> stage.isRead(1) && stage.values("outcomes").size() == before + SHOPS);
      return job.stopWithSavepoint();
    }
  }

  private Job submit(Setup setup, TransactionFunction<Integer, ?> sale, CommandLog log)
      throws Exception {
    var env = CLUSTER.environment(setup);
    TransactionalOperator shops =
        TransactionalOperator.builder(NAME)
            .tables(tables().toArray(Table<?, ?>[]::new))
            .input(stage.source(env, 0, Types.INT), sale)
            .logCommands(LogScope.ALL)
            .build();
    log.record(shops);
    stage.sink("outcomes", shops.outcomes(sale));
    return CLUSTER.submit(env);
  }

  private static List<Table<?, ?>> tables() {
    return List.of(SALES, PRICES.asReference(), TAKINGS.asCounter());
  }

  private static TransactionFunction<Integer, ?> sale(boolean partitioned) {
    var settle = declared("settle", partitioned).procedure(EveryShardITCase::take);
    return declared("sale", partitioned)
        .schedules(settle, Duration.ofMillis(5))
        .procedure(
            (shop, tx) -> {
              take(shop, tx);
              tx.schedule(settle, shop, Duration.ofMillis(5));
            });
  }

  private static TransactionFunction.Declared<Integer> declared(String name, boolean partitioned) {
    var declared =
        TransactionFunction.named(name, Integer.class)
            .preProcess(
                (shop, keys) ->
                    keys.write(SALES, shop)
                        .read(PRICES.asReference(), 1)
                        .add(TAKINGS.asCounter(), TILL));
    return partitioned ? declared.partitionedBy(Integer.class, shop -> shop) : declared;
  }

  private static void take(Integer shop, Transaction tx) {
    tx.put(SALES, shop, tx.get(SALES, shop) + 1);
    tx.add(TAKINGS.asCounter(), TILL, tx.get(PRICES.asReference(), 1));
  }
}
