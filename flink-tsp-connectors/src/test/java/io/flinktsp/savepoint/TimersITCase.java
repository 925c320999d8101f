package io.flinktsp.savepoint;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.key.RowKey;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Timers and expiry that acts from one run to the next, on a cluster. */
class TimersITCase {
  public record Payout(UUID payee, BigDecimal amount, List<String> notes) {
    static Payout of(long cents) {
      return new Payout(PAYEE, BigDecimal.valueOf(cents, 2), new ArrayList<>(List.of("note")));
    }

    @Override
    public String toString() {
      return amount.toString();
    }
  }

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final UUID PAYEE = new UUID(1, 2);
  private static final Table<UUID, BigDecimal> PAID =
      Table.of("paid", UUID.class, BigDecimal.class).withDefault(BigDecimal.ZERO);
  private static final Table<String, Long> COUNTS =
      Table.of("counts", String.class, Long.class).withDefault(0L);
  private static final Code TABLES = Code.of(PAID, COUNTS);

  private static final TransactionFunction<Payout, ?> SETTLE = paying("settle");
  private static final TransactionFunction<Payout, ?> REFUND = paying("refund");
  private static final TransactionFunction<Payout, ?> NOTIFY = idle("notify", Payout.class);
  private static final TransactionFunction<String, ?> FEE =
      TransactionFunction.named("fee", String.class)
          .preProcess((account, keys) -> keys.write(COUNTS, account))
          .schedulesItself(ofMillis(100))
          .procedure(
              (account, tx) -> {
                tx.put(COUNTS, account, tx.get(COUNTS, account) + 1);
                tx.schedule(tx.self(), account, account, ofMillis(100));
              });

  @ParameterizedTest
  @EnumSource
  void pendingTimersRunUnderTheNewCode(Backend backend) throws Exception {
    var counting =
        TransactionFunction.named("settle", Payout.class)
            .preProcess((payout, keys) -> keys.write(PAID, payout.payee()).write(COUNTS, "settled"))
            .procedure(
                (payout, tx) -> {
                  tx.put(PAID, payout.payee(), tx.get(PAID, payout.payee()).add(payout.amount()));
                  tx.put(COUNTS, "settled", tx.get(COUNTS, "settled") + 1);
                });
    var notifyByText = idle("notify", String.class);
    try (Runs runs = new Runs(CLUSTER, backend).set(TspOptions.CACHE_ROWS, 4)) {
      runs.start(2, TABLES.scheduling(SETTLE, REFUND, NOTIFY));
      runs.schedule(
          10,
          tx -> {
            IntStream.range(0, 500)
                .forEach(
                    n -> tx.schedule(SETTLE, "payout " + n, Payout.of(n), ofMillis(1_000 + n)));
            tx.schedule(SETTLE, Payout.of(1_000), ofMillis(900));
            tx.schedule(REFUND, "early", Payout.of(2_000), ofMillis(50));
            tx.schedule(REFUND, "late", Payout.of(3_000), ofMillis(500));
            tx.schedule(NOTIFY, "once", Payout.of(1), ofMillis(5));
          });
      runs.run(20, keys -> {}, tx -> {});
      runs.stopNatively();

      assertThat(runs.refusal(1, TABLES.scheduling(idle("settle", String.class), REFUND)))
          .contains("pending timers of function 'settle' cannot be read", "--drain");
      assertThat(runs.refusal(3, TABLES.scheduling(SETTLE, NOTIFY)))
          .contains("pending timers of function 'refund', which 'runs' no longer has");

      runs.start(3, TABLES.scheduling(counting, notifyByText).withInput(REFUND));
      runs.schedule(
          100,
          tx -> {
            IntStream.range(3, 500).forEach(n -> tx.cancel(counting, "payout " + n));
            tx.schedule(counting, "payout 1", Payout.of(4_000), ofMillis(1_900));
            tx.schedule(notifyByText, "once", "text", ofMillis(700));
          });
      runs.stop();

      runs.start(1, TABLES.scheduling(counting, notifyByText, REFUND).withInput(REFUND));
      assertThat(
              runs.<String>ask(
                  5_000,
                  keys -> keys.read(PAID, PAYEE).read(COUNTS, "settled"),
                  tx -> tx.get(PAID, PAYEE) + " " + tx.get(COUNTS, "settled")))
          .isEqualTo("100.02 4");
      runs.stop();
      assertThat(runs.outcomesOf("settle"))
          .containsExactly("910 10.00", "1010 0.00", "1012 0.02", "2000 40.00");
      assertThat(runs.outcomesOf("refund")).containsExactly("60 20.00", "510 30.00");
      assertThat(runs.outcomesOf("notify")).containsExactly("15 0.01", "800 text");
    }
  }

  @ParameterizedTest
  @EnumSource
  void inArrivalOrderTheLastTimersWaitForTheirTime(Backend backend) throws Exception {
    try (Runs runs = new Runs(CLUSTER, backend).set(TspOptions.ORDER, TspOptions.Order.ARRIVAL)) {
      runs.start(1, TABLES.scheduling(REFUND));
      runs.schedule(1, tx -> tx.schedule(REFUND, "late", Payout.of(100), Duration.ofDays(7)));
      runs.stop();

      for (int shards = 2; shards > 0; shards--) {
        runs.start(shards, TABLES.withInput(REFUND));
        assertThat(
                runs.<BigDecimal>ask(2, keys -> keys.read(PAID, PAYEE), tx -> tx.get(PAID, PAYEE)))
            .isZero();
        if (shards > 1) {
          runs.stop();
        }
      }
      runs.drain();
      assertThat(runs.outcomesOf("refund")).singleElement().asString().endsWith(" 1.00");
    }
  }

  @ParameterizedTest
  @CsvSource({"HEAP, 3, 1", "ROCKSDB, 1, 2"})
  void aDrainEndsARecurringTimerAtTheLastEventAndAResetLetsItGoOn(
      Backend backend, int shards, int shardsLater) throws Exception {
    try (Runs runs = new Runs(CLUSTER, backend)) {
      runs.start(shards, TABLES.scheduling(FEE));
      runs.schedule(10, tx -> tx.schedule(FEE, "ann", "ann", ofMillis(100)));
      leaveWrite(runs, 350);
      runs.drain();
      assertThat(runs.outcomesOf("fee")).containsExactly("110 ann", "210 ann", "310 ann");

      runs.set(TspOptions.FRONTIER_RESET, 350L).start(shardsLater, TABLES.scheduling(FEE));
      runs.run(420, keys -> {}, tx -> {});
      leaveWrite(runs, 520);
      runs.stop();
      runs.start(shards, TABLES.scheduling(FEE));
      runs.drain();
      assertThat(runs.outcomesOf("fee"))
          .containsExactly("110 ann", "210 ann", "310 ann", "410 ann", "510 ann");
    }
  }

  @ParameterizedTest
  @EnumSource
  void rowsActOnExpiryOnceTheirTableHasAnAction(Backend backend) throws Exception {
    Table<UUID, Long> cents = Table.of("holds", UUID.class, Long.class).withExpiry(ofMillis(100));
    Table<UUID, Long> acting = cents.onExpiry(REFUND, (id, held) -> Payout.of(held));
    Table<UUID, Payout> migrated =
        Table.of("holds", UUID.class, Payout.class)
            .withMigration(Long.class, held -> Payout.of(100 * held))
            .withExpiry(ofMillis(100))
            .onExpiry(REFUND, (id, held) -> held);
    try (Runs runs = new Runs(CLUSTER, backend)) {
      runs.start(3, Code.of(PAID, cents));
      for (long time = 10; time <= 60; time += 10) {
        UUID id = new UUID(0, time);
        long held = time;
        runs.run(time, keys -> keys.write(cents, id), tx -> tx.put(cents, id, held));
      }
      runs.run(115, keys -> {}, tx -> {});
      runs.stop();

      runs.start(2, Code.of(PAID, acting));
      UUID captured = new UUID(0, 30);
      UUID renewed = new UUID(0, 40);
      runs.run(
          125,
          keys -> keys.write(acting, captured).write(acting, renewed),
          tx -> {
            tx.delete(acting, captured);
            tx.put(acting, renewed, 41L);
          });
      runs.stop();

      runs.start(1, Code.of(PAID, acting));
      runs.run(155, keys -> {}, tx -> {});
      runs.stop();

      runs.start(3, Code.of(PAID, migrated));
      runs.drain();
      assertThat(runs.outcomesOf("refund"))
          .containsExactly("120 0.20", "150 0.50", "160 60.00", "225 41.00");
    }
  }

  /** Leaves a transaction unreleased whose only row is not on shard 0, if there are others. */
  private static void leaveWrite(Runs runs, long time) throws Exception {
    FlinkKeyGroups groups = new FlinkKeyGroups(128);
    String key =
        IntStream.range(0, 100)
            .mapToObj(n -> "account " + n)
            .filter(name -> groups.shardOf(groups.groupOf(RowKey.withBody(name).code()), 2) == 1)
            .findFirst()
            .orElseThrow();
    runs.leave(time, keys -> keys.write(COUNTS, key), tx -> tx.put(COUNTS, key, time));
  }

  private static TransactionFunction<Payout, ?> paying(String name) {
    return TransactionFunction.named(name, Payout.class)
        .preProcess((payout, keys) -> keys.write(PAID, payout.payee()))
        .procedure(
            (payout, tx) ->
                tx.put(PAID, payout.payee(), tx.get(PAID, payout.payee()).add(payout.amount())));
  }

  private static <E> TransactionFunction<E, ?> idle(String name, Class<E> events) {
    return TransactionFunction.named(name, events)
        .preProcess((event, keys) -> {})
        .procedure((event, tx) -> {});
  }
}
