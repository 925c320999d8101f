package io.flinktsp.savepoint;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Index;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup.Backend;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Savepoints with indexes, history, timers and expiry that acts, in the jobs that work on
 * savepoints.
 */
class HiddenTablesOfflineITCase {
  public record Hold(String account, BigDecimal amount) {}

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final long LAST_EVENT = 160;
  private static final List<String> ACCOUNTS = List.of("ann", "bob", "cy");
  private static final List<UUID> IDS =
      LongStream.range(0, 9).mapToObj(n -> new UUID(5, n)).toList();

  private static final Index<BigDecimal> BY_BALANCE =
      Index.of("balance", BigDecimal.class, sum -> sum);
  private static final Table<String, BigDecimal> BALANCES =
      Table.of("balances", String.class, BigDecimal.class)
          .withDefault(BigDecimal.ZERO)
          .withIndex(BY_BALANCE)
          .withHistory(Duration.ofDays(1));

  /** Its result depends on the order. It rejects a hold of nothing. */
  private static final TransactionFunction<Hold, ?> CREDIT =
      TransactionFunction.named("credit", Hold.class)
          .preProcess((hold, keys) -> keys.write(BALANCES, hold.account()))
          .procedure(
              (hold, tx) -> {
                if (hold.amount().signum() == 0) {
                  tx.abort("nothing");
                }
                BigDecimal old = tx.get(BALANCES, hold.account());
                tx.put(BALANCES, hold.account(), old.add(old).add(hold.amount()));
              });

  private static final TransactionFunction<String, ?> FEE =
      TransactionFunction.named("fee", String.class)
          .preProcess((account, keys) -> keys.write(BALANCES, account))
          .schedulesItself(ofMillis(40))
          .procedure(
              (account, tx) -> {
                tx.put(BALANCES, account, tx.get(BALANCES, account).subtract(BigDecimal.ONE));
                tx.schedule(tx.self(), account, account, ofMillis(40));
              });

  private static final Index<Hold> BY_ACCOUNT = Index.of("account", String.class, Hold::account);
  private static final Table<UUID, Hold> HOLDS =
      Table.of("holds", UUID.class, Hold.class)
          .withIndex(BY_ACCOUNT)
          .withExpiry(ofMillis(100))
          .onExpiry(CREDIT, (id, hold) -> hold);
  private static final Code CODE = Code.of(BALANCES, HOLDS).scheduling(CREDIT, FEE);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"ALL, ROCKSDB, 1, false", "BORDER, HEAP, 3, true"})
  void aReplayGivesTheSameTablesAndTimers(
      LogScope scope, Backend backend, int shards, boolean drains) throws Exception {
    CommandLog log = CommandLog.at(folder.resolve("log").toString());
    String rebuilt = folder.resolve("rebuilt").toString();
    String start;
    String end;
    try (Runs runs = new Runs(CLUSTER, backend).logging(log, scope)) {
      runs.start(shards, CODE);
      begin(runs);
      start = runs.savepoint();
      goOn(runs);
      end = drains ? runs.drain() : runs.stop();
    }
    new Offline(CLUSTER, backend)
        .run(
            env ->
                log.replay(
                    Savepoint.open(env, start, Runs.NAME), CODE.tables(), CODE.inputs(), rebuilt));

    List<Object> original = futureOf(end, backend);
    assertThat(original.toString()).contains("170 ann", "210 ann");
    assertThat(futureOf(rebuilt, backend)).isEqualTo(original);
  }

  @ParameterizedTest
  @CsvSource({"ROCKSDB, HEAP", "HEAP, ROCKSDB"})
  void aRewriteKeepsTheHiddenTablesOfWhatItKeeps(Backend backend, Backend rewriting)
      throws Exception {
    Offline offline = new Offline(CLUSTER, rewriting);
    String dropped = folder.resolve("dropped").toString();
    try (Runs runs = new Runs(CLUSTER, backend)) {
      runs.start(2, CODE);
      begin(runs);
      runs.run(60, keys -> {}, tx -> {});
      String savepoint = runs.stop();

      assertThat(Savepoint.open(offline.environment(), savepoint, Runs.NAME).tables())
          .containsExactly("balances", "holds");
      assertThat(offline.export(savepoint, Runs.NAME, HOLDS))
          .extracting(StoredRow::key)
          .containsExactlyInAnyOrderElementsOf(IDS);
      offline.run(
          env -> Savepoint.open(env, savepoint, Runs.NAME).rewrite().drop("holds").write(dropped));

      runs.from(dropped).start(3, CODE);
      runs.schedule(70, tx -> tx.cancel(CREDIT, "bob"));
      assertThat(
              runs.<String>ask(
                  125,
                  keys ->
                      keys.readIndex(HOLDS, BY_ACCOUNT)
                          .readIndex(BALANCES, BY_BALANCE)
                          .read(BALANCES, "ann"),
                  tx ->
                      tx.rangeBy(HOLDS, BY_ACCOUNT).keys().toList()
                          + " "
                          + tx.rangeBy(BALANCES, BY_BALANCE).keys().toList()
                          + " "
                          + tx.findAsOf(BALANCES, "ann", 55).orElseThrow()))
          .isEqualTo("[] [ann, cy] -1");
      runs.stop();
      assertThat(runs.outcomesOf("credit"))
          .containsExactly("120 " + hold(0, 7), "120 " + hold(2, 7));
    }
  }

  /** The holds' last millisecond is 120, when a timer for each account is due too. */
  private static void begin(Runs runs) throws Exception {
    runs.schedule(
        10,
        tx -> {
          tx.schedule(FEE, "ann", "ann", ofMillis(40));
          for (int n = 0; n < ACCOUNTS.size(); n++) {
            tx.schedule(CREDIT, ACCOUNTS.get(n), hold(n, 7), ofMillis(110));
          }
        });
    runs.run(
        20,
        keys -> IDS.forEach(id -> keys.write(HOLDS, id)),
        tx -> IDS.forEach(id -> tx.put(HOLDS, id, hold(IDS.indexOf(id), IDS.indexOf(id)))));
  }

  private static void goOn(Runs runs) throws Exception {
    runs.schedule(
        60,
        tx -> {
          tx.cancel(CREDIT, "bob");
          tx.schedule(CREDIT, "cy", hold(2, 8), ofMillis(140));
          tx.schedule(CREDIT, hold(1, 9), Duration.ZERO);
          tx.schedule(CREDIT, hold(1, 3), ofMillis(135));
        });
    runs.run(
        120,
        keys -> keys.write(HOLDS, IDS.get(3)).write(HOLDS, IDS.get(4)),
        tx -> {
          tx.delete(HOLDS, IDS.get(3));
          tx.put(HOLDS, IDS.get(4), hold(4, 44));
        });
    runs.run(LAST_EVENT, keys -> {}, tx -> {});
  }

  /** Returns what a job finds in the savepoint, and what then runs by itself. */
  private static List<Object> futureOf(String savepoint, Backend backend) throws Exception {
    List<Object> found = new ArrayList<>();
    try (Runs runs = new Runs(CLUSTER, backend).set(TspOptions.FRONTIER_RESET, LAST_EVENT)) {
      runs.withoutTheSourcesOf(savepoint).start(2, CODE);
      for (long time : List.of(LAST_EVENT + 1, 1_000L)) {
        found.add(
            runs.ask(
                time,
                keys -> {
                  keys.readIndex(HOLDS, BY_ACCOUNT).readIndex(BALANCES, BY_BALANCE);
                  ACCOUNTS.forEach(account -> keys.read(BALANCES, account));
                  IDS.forEach(id -> keys.read(HOLDS, id));
                },
                HiddenTablesOfflineITCase::contents));
        runs.schedule(time + 60, tx -> tx.cancel(FEE, "ann"));
      }
      runs.stop();
      found.add(runs.outcomesOf("credit"));
      found.add(runs.outcomesOf("fee"));
    }
    return found;
  }

  private static List<Object> contents(Transaction tx) {
    return List.of(
        tx.rangeBy(HOLDS, BY_ACCOUNT).stream().toList(),
        tx.rangeBy(BALANCES, BY_BALANCE).stream().toList(),
        ACCOUNTS.stream()
            .map(account -> tx.versions(BALANCES, account, 0, tx.timestamp()).toList())
            .toList());
  }

  private static Hold hold(int account, long amount) {
    return new Hold(ACCOUNTS.get(account % ACCOUNTS.size()), BigDecimal.valueOf(amount));
  }
}
