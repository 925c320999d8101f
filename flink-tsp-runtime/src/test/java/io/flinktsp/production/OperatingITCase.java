package io.flinktsp.production;

import static io.flinktsp.production.Payment.deposit;
import static io.flinktsp.production.Payment.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What those who run a job see of it: metrics, names, limits, warnings and threads. */
class OperatingITCase {
  private static final Path RUNBOOK = Path.of("../docs/runbook.md");

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void theMetricsAreThoseOfTheRunbookAndTellWhatHappened(int shards) throws Exception {
    long start = System.currentTimeMillis() - 60_000;
    long frontier = start + 1000;
    Setup setup =
        Run.setup(Backend.ROCKSDB, shards).set(TspOptions.HOT_KEYS, 1).set(TspOptions.WORKERS, 2);
    try (Feed pay = new Feed(Payment.idempotent(Duration.ofDays(1)));
        Feed other = new Feed("other");
        Run run = new Run(CLUSTER, setup, pay, other)) {
      pay.send(deposit("fund", "hot", 1000), start).watermark(start);
      other.watermark(start);
      run.awaitOutcomes(1);
      for (int i = 0; i < 500; i++) {
        pay.send(transfer("p" + i, "hot", "a" + i, 1), start + 1 + i);
      }
      pay.send(deposit("fund", "hot", 1000), frontier)
          .send(transfer("declined", "empty", "hot", 1), frontier)
          .send(deposit("overflow", "hot", Long.MAX_VALUE), frontier)
          .watermark(frontier + 10)
          .send(deposit("late", "hot", 1), frontier);
      other.send(deposit("waiting", "hot", 1), frontier + 1).watermark(frontier);
      run.awaitOutcomes(505);
      run.job.checkpoint();

      assertThat(
              Metrics.names(run.job.graph().getJobID()).stream()
                  .map(name -> name.replaceFirst("^input\\..*\\.", "input.FUNCTION."))
                  .map(name -> name.replaceFirst("^table\\..*\\.", "table.TABLE."))
                  .map(name -> name.replaceFirst("^plan\\..*\\.", "plan.PLAN."))
                  .distinct())
          .containsExactlyInAnyOrderElementsOf(documentedMetrics());
      assertThat(run.sum("input.pay.committed")).isEqualTo(501);
      assertThat(Stream.of("rejected", "failed", "late", "duplicate"))
          .allMatch(status -> run.sum("input.pay." + status) == 1);
      assertThat(run.sum("input.other.committed")).isZero();
      assertThat(run.metric("input.pay.watermarkMissing")).containsExactly(0);
      assertThat(run.metric("frontier")).hasSize(shards).containsOnly(frontier);
      assertThat(run.metric("frontierLagMillis"))
          .allMatch(
              lag -> (long) lag >= 59_000 && (long) lag <= System.currentTimeMillis() - frontier);
      assertThat(run.sum("unreleased")).isBetween(1L, (long) shards);
      assertThat(run.sum("unreleasedBytes")).isBetween(32L, 10_000L);
      assertThat(run.sum("unreleasedSpilled")).isZero();
      assertThat(run.sum("waves")).isBetween(1L, 504L);
      assertThat(run.sum("waveSize")).isBetween(1L, 504L);
      assertThat(run.sum("waveMicros")).isPositive();
      assertThat(run.metric("workers")).containsOnly(2);
      assertThat(run.sum("table.accounts.cacheMisses")).isEqualTo(502);
      assertThat(run.sum("table.accounts.cacheHits")).isBetween(1L, 503L);
      assertThat(run.sum("loans") > 0).isEqualTo(shards > 1);
      assertThat(run.metric("hotKeys"))
          .anyMatch(text -> ((String) text).matches("accounts.*hot.* \\d+\\.\\d%"));
      run.job.await(
          "the slowest input", () -> run.metric("slowestInput").stream().allMatch("other"::equals));
      assertThat(run.metric("input.other.slowest")).containsOnly(1);
      assertThat(run.metric("input.pay.slowest")).containsOnly(0);
      assertThat(run.metric("table.accounts.hottestKeyShare"))
          .anyMatch(share -> (double) share > 0.9);
      assertThat(run.metric("table.accounts.awaitedKeyShare"))
          .allMatch(share -> (double) share <= (shards > 1 ? 1 : 0));
      run.job.await(
          "some use of the workers",
          () ->
              run.metric("workerUse").stream()
                  .anyMatch(use -> (double) use > 0 && (double) use < 1));
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void operatorsHaveNamesKeysStayPrivateAndNoThreadOutlivesTheJob(int shards) throws Exception {
    try (Feed feed = new Feed("pay").send(deposit("one", "a", 1), 1).watermark(1);
        Run run = new Run(CLUSTER, Run.setup(shards), feed)) {
      run.awaitOutcomes(1);
      run.job.checkpoint();
      String names =
          run.job.graph().getVerticesSortedTopologicallyFromSources().stream()
              .map(JobVertex::getName)
              .toList()
              .toString();
      assertThat(names).contains("bank: route pay", "bank: shard", "Sink: bank: tail");
      assertThat(run.metric("hotKeys")).isEmpty();
      assertThat(monitors()).hasSize(1 + shards);
      run.finish();
      assertThat(monitors()).isEmpty();
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void aTransactionBeyondALimitFailsAloneAndChangesNothing(int shards) throws Exception {
    TransactionFunction<Payment, Outcome<Payment, Long>> note =
        TransactionFunction.named("note", Payment.class)
            .preProcess(
                (payment, keys) -> {
                  payment.declare(keys);
                  for (int i = 0; i < payment.amount(); i++) {
                    keys.write(Run.NOTES, "n" + i);
                  }
                })
            .procedure(
                Types.LONG,
                (payment, tx) -> {
                  tx.put(Run.NOTES, "n0", payment.id().equals("row") ? "x".repeat(2000) : "x");
                  return payment.pay(tx);
                });
    Setup setup =
        Run.setup(shards)
            .set(TspOptions.MAX_KEYS, 10)
            .set(TspOptions.MAX_ROW_SIZE, MemorySize.parse("1 kb"));
    try (Feed feed = new Feed(note);
        Run run = new Run(CLUSTER, setup, feed)) {
      feed.send(deposit("keys", "a", 10), 1).send(deposit("key", "k".repeat(65_537), 1), 2);
      run.awaitOutcomes(2); // With no watermark.
      feed.send(deposit("row", "a", 1), 3).send(deposit("within", "a", 9), 4);
      assertThat(run.finish())
          .satisfiesExactlyInAnyOrder(
              line -> assertThat(line).startsWith("keys FAILED").contains("tsp.limits.keys"),
              line -> assertThat(line).startsWith("key FAILED").containsPattern("65,?536"),
              line -> assertThat(line).startsWith("row FAILED").contains("tsp.limits.row-size"),
              line -> assertThat(line).isEqualTo("within COMMITTED 9"));
    }
  }

  @ParameterizedTest(name = "{0} shards, in {1}, {2}")
  @CsvSource({
    "1, PRE_PROCESS, SERIAL",
    "1, STATE_ACCESS, SERIAL",
    "1, STATE_ACCESS, GRAPH",
    "3, STATE_ACCESS, GRAPH",
    "1, POST_PROCESS, SERIAL"
  })
  void aFunctionThatHangsIsNamedAndTheJobCanBeCancelled(
      int shards, Place place, TspOptions.Schedule schedule) throws Exception {
    TransactionFunction<Payment, Outcome<Payment, Long>> plain =
        TransactionFunction.named("stuck", Payment.class)
            .preProcess(
                (payment, keys) -> {
                  hangIf(place == Place.PRE_PROCESS);
                  payment.declare(keys);
                })
            .procedure(
                Types.LONG,
                (payment, tx) -> {
                  hangIf(place == Place.STATE_ACCESS);
                  return payment.pay(tx);
                });
    Setup setup =
        Run.setup(shards)
            .set(TspOptions.WARN_AFTER, Duration.ofMillis(100))
            .set(TspOptions.WORKERS, 3)
            .set(TspOptions.SCHEDULE, schedule);
    try (Log log = new Log();
        Feed feed =
            new Feed(
                plain.postProcess(
                    plain.outputType(),
                    outcome -> {
                      hangIf(place == Place.POST_PROCESS);
                      return outcome;
                    }))) {
      // Were an interrupt to end one call only, the next of these would hang in turn.
      for (int i = 0; i < 200; i++) {
        feed.send(transfer("p" + i, "a" + i, "b" + i, 0), i);
      }
      try (Run run = new Run(CLUSTER, setup, feed.watermark(200))) {
        run.job.await(
            "a warning with the stack",
            () ->
                log.text().contains("Function 'stuck' of 'bank'") && log.text().contains("hangIf"));
        run.job.cancel();
        assertThat(run.summary()).isEmpty();
        assertThat(monitors()).isEmpty();
      }
    }
  }

  private static void hangIf(boolean hang) throws InterruptedException {
    if (hang) {
      new CountDownLatch(1).await();
    }
  }

  private static List<Thread> monitors() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("tsp-monitor"))
        .toList();
  }

  /** Reads the first column of the table, where {@code `a.b`, `.c`} stands for a.b and a.c. */
  private static List<String> documentedMetrics() throws IOException {
    List<String> names = new ArrayList<>();
    for (String line : Files.readAllLines(RUNBOOK)) {
      if (line.matches("\\| `.*` \\| (shard|router) \\|.*")) {
        String[] cell = line.substring(3, line.indexOf("` |")).split("`, `", -1);
        for (String name : cell) {
          names.add(
              name.startsWith(".") ? cell[0].substring(0, cell[0].lastIndexOf('.')) + name : name);
        }
      }
    }
    return names;
  }
}
