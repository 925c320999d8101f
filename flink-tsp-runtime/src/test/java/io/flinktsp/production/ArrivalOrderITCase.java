package io.flinktsp.production;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.production.Payment.deposit;
import static io.flinktsp.production.Payment.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.cluster.Stage.Place;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs with no timestamps and no watermarks. */
class ArrivalOrderITCase {
  private static final long NO_TIMESTAMP = Long.MIN_VALUE;

  /** A source deals its events into this many partitions, in turn. */
  private static final int PARTITIONS = 12;

  private static final int BATCH = 100 * PARTITIONS;
  private static final long MILLION = 1_000_000;

  /** Results in an event's place among all, in millions, plus its place in its partition. */
  private static final TransactionFunction<Payment, Outcome<Payment, Long>> COUNT =
      Payment.declared("count")
          .procedure(
              Types.LONG,
              (event, tx) -> {
                tx.put(ACCOUNTS, event.from(), tx.get(ACCOUNTS, event.from()) + 1);
                tx.put(ACCOUNTS, event.to(), tx.get(ACCOUNTS, event.to()) + 1);
                return tx.get(ACCOUNTS, event.from()) * MILLION + tx.get(ACCOUNTS, event.to());
              });

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  private int sent;

  @ParameterizedTest(name = "{0}, unaligned {1}: {2} shards and {3} routers, then {4} and {5}")
  @CsvSource({"HEAP, false, 1, 1, 3, 2", "ROCKSDB, true, 3, 3, 1, 2"})
  void keepsEachPartitionsOrderExactlyOnceThroughFailuresAndARescale(
      Backend backend, boolean unaligned, int shards, int routers, int newShards, int newRouters)
      throws Exception {
    Setup setup = byArrival(Run.setup(backend, shards)).unaligned(unaligned).restarts(2);
    try (Feed feed = new Feed(COUNT)) {
      String savepoint;
      try (Run run = new Run(CLUSTER, setup.parallelism(routers), feed)) {
        sendWithFailures(feed, run);
        sendBatch(feed);
        savepoint = run.job.stopWithSavepoint();
      }
      Setup rescaled = setup.parallelism(newRouters).set(TspOptions.SHARDS, newShards);
      try (Run run = new Run(CLUSTER, rescaled.from(savepoint), feed)) {
        sendWithFailures(feed, run);
        run.awaitOutcomes(sent);
        run.finish();

        assertThat(run.outcomes())
            .allMatch(o -> o.isCommitted() && o.result() % MILLION == o.event().amount());
        assertThat(run.outcomes().stream().map(o -> o.result() / MILLION).sorted().toList())
            .isEqualTo(LongStream.rangeClosed(1, sent).boxed().toList());
      }
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 2})
  void wavesShrinkForCostlyFunctions(int shards) throws Exception {
    TransactionFunction<Payment, Outcome<Payment, Long>> costly =
        Payment.declared("costly")
            .procedure(
                Types.LONG,
                (payment, tx) -> {
                  Thread.sleep(2);
                  return payment.pay(tx);
                });
    try (Feed feed = new Feed(costly)) {
      for (int i = 0; i < 2000; i++) {
        feed.send(deposit("p" + i, "a", 1), NO_TIMESTAMP);
      }
      try (Run run =
          new Run(CLUSTER, byArrival(Run.setup(shards)).set(TspOptions.WORKERS, 1), feed)) {
        run.awaitOutcomes(600);
        // At most ten fit in the default target of 20 ms. A slow machine only makes them fewer.
        assertThat(run.metric("waveSize"))
            .allMatch(size -> (double) size < 20)
            .anyMatch(size -> (double) size >= 1);
      }
    }
  }

  private static Setup byArrival(Setup setup) {
    return setup.set(TspOptions.ORDER, TspOptions.Order.ARRIVAL);
  }

  private void sendWithFailures(Feed feed, Run run) throws Exception {
    for (Stage stage : List.of(feed.stage, run.stage)) {
      sendBatch(feed);
      run.job.checkpoint();
      stage.arm(stage == run.stage ? Place.SINK : Place.SOURCE, BATCH / 2);
      sendBatch(feed);
      run.job.await("the failure", () -> !stage.isArmed());
      run.job.checkpoint();
    }
  }

  private void sendBatch(Feed feed) {
    for (int i = 0; i < BATCH; i++, sent++) {
      feed.send(
          transfer("p" + sent, "all", "partition" + sent % PARTITIONS, sent / PARTITIONS + 1),
          NO_TIMESTAMP);
    }
  }
}
