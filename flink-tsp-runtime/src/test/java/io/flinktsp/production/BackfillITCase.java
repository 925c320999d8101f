package io.flinktsp.production;

import static io.flinktsp.production.Payment.deposit;
import static io.flinktsp.production.Payment.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage.Received;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One input is a day ahead of the other, and its backlog is far beyond the memory budget. */
class BackfillITCase {
  /** Over twice as many as a shard takes in its first step. */
  private static final int PAYMENTS = 130_000;

  private static final int ACCOUNT_COUNT = 50;
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final MemorySize BUDGET = MemorySize.ofMebiBytes(1);

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  /** Whether a checkpoint has completed that holds some of the backlog's outcomes but not all. */
  private static volatile boolean cutByCheckpoint;

  @AutoClose private final Feed behind = new Feed("behind");

  @AutoClose
  private final Feed ahead =
      new Feed(Payment.declared("ahead").procedure(Types.LONG, BackfillITCase::paySlowlyUntilCut));

  @ParameterizedTest(name = "{0} shards, {1} failures")
  @CsvSource({"1, 0", "1, 1", "2, 1"})
  void spillsAndDrainsInStepsWithCheckpointsBetween(int shards, int failures) throws Exception {
    cutByCheckpoint = false;
    List<String> expected = sendBacklog();
    Setup setup =
        Run.setup(Backend.ROCKSDB, shards)
            .set(TspOptions.UNRELEASED_MEMORY, BUDGET)
            .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
            .set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ofMillis(300))
            .restarts(failures);
    try (Run run =
        new Run(
            CLUSTER,
            setup,
            outcomes -> outcomes.map(new Witness(failures), outcomes.getType()).setParallelism(1),
            behind,
            ahead)) {
      run.awaitSources();
      run.job.checkpoint();
      assertThat(run.sum("unreleased")).isGreaterThanOrEqualTo(PAYMENTS);
      assertThat(run.metric("unreleasedBytes"))
          .allMatch(bytes -> (long) bytes > 10 * BUDGET.getBytes());
      assertThat(run.sum("unreleasedSpilled")).isGreaterThan(run.sum("unreleased") * 9 / 10);

      // News of a backlog takes up to a second. What came in that time would run in one step.
      // A horizon from halfway through loading would leave too little for a step after the failure.
      run.job.await(
          "the router to hear of most of the backlog",
          () ->
              run.metric("input.behind.horizon").stream()
                  .allMatch(at -> (long) at < DAY + PAYMENTS / 2));
      behind.watermark(2 * DAY);
      run.job.await("a checkpoint of a part of the drain", () -> cutByCheckpoint);
      run.job.checkpoint();
      run.job.await(
          "the end of the drain",
          () ->
              run.metric("frontier").stream().filter(frontier -> frontier.equals(2 * DAY)).count()
                      == shards
                  && run.sum("unreleased") == 0);
      assertThat(run.sum("unreleasedSpilled")).isZero();

      assertThat(run.finish().stream().sorted().toList())
          .isEqualTo(expected.stream().sorted().toList());
      assertThat(
              run.received().stream()
                  .map(Received::watermark)
                  .distinct()
                  .filter(watermark -> watermark > DAY && watermark < DAY + PAYMENTS))
          .as("the steps within the backlog")
          .isNotEmpty();
    }
  }

  /** Sends the payments out of order, and returns the summary of a serial run. */
  private List<String> sendBacklog() {
    SplittableRandom random = new SplittableRandom(1);
    Map<String, Long> balances = new HashMap<>();
    List<String> expected = new ArrayList<>();
    for (int account = 0; account < ACCOUNT_COUNT; account++) {
      behind.send(deposit("fund" + account, "a" + account, 100), account);
      balances.put("a" + account, 100L);
      expected.add("fund" + account + " COMMITTED 100");
    }
    behind.watermark(ACCOUNT_COUNT);
    List<Payment> payments = new ArrayList<>();
    for (int i = 0; i < PAYMENTS; i++) {
      int payer = random.nextInt(ACCOUNT_COUNT);
      int payee = (payer + random.nextInt(1, ACCOUNT_COUNT)) % ACCOUNT_COUNT;
      Payment payment = transfer("p" + i, "a" + payer, "a" + payee, random.nextInt(60));
      payments.add(payment);
      if (balances.get(payment.from()) < payment.amount()) {
        expected.add(payment.id() + " REJECTED overdrawn");
      } else {
        balances.merge(payment.from(), -payment.amount(), Long::sum);
        expected.add(
            payment.id()
                + " COMMITTED "
                + balances.merge(payment.to(), payment.amount(), Long::sum));
      }
    }
    for (long i = 0; i < PAYMENTS; i++) {
      int scattered = (int) (i * 7919 % PAYMENTS);
      ahead.send(payments.get(scattered), DAY + scattered);
    }
    ahead.watermark(2 * DAY);
    return expected;
  }

  /** Keeps a fast machine from draining all between two checkpoints. */
  private static long paySlowlyUntilCut(Payment payment, Transaction tx) {
    if (!cutByCheckpoint && payment.amount() == 0) {
      LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
    }
    return payment.pay(tx);
  }

  /** Notes the first completed checkpoint within the drain, and may then fail the job. */
  private static final class Witness
      implements MapFunction<Outcome<Payment, Long>, Outcome<Payment, Long>>,
          CheckpointedFunction,
          CheckpointListener {
    private static final long serialVersionUID = 1L;

    private final int failures;
    private final Map<Long, Long> seenAtCheckpoint = new HashMap<>();
    private long seen;

    Witness(int failures) {
      this.failures = failures;
    }

    @Override
    public Outcome<Payment, Long> map(Outcome<Payment, Long> outcome) {
      seen += outcome.timestamp() >= DAY ? 1 : 0;
      return outcome;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      seenAtCheckpoint.put(context.getCheckpointId(), seen);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
      long held = seenAtCheckpoint.getOrDefault(checkpointId, 0L);
      if (!cutByCheckpoint && held > 0 && held < PAYMENTS) {
        cutByCheckpoint = true;
        if (failures > 0) {
          throw new IllegalStateException("Injected within the drain");
        }
      }
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}
  }
}
