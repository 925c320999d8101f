package io.flinktsp.production;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.flinktsp.api.Transaction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the default schedule picks in a real job, as its metrics show it. */
class SchedulingITCase {
  private static final int PAYMENTS = 300;

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  @AutoClose
  private final Feed feed =
      new Feed(Payment.declared("pay").procedure(Types.LONG, SchedulingITCase::paySlowly));

  @Test
  void aHotRowAndTheRestOfAWaveGetDifferentPlans() throws Exception {
    try (Run run = new Run(CLUSTER, Run.setup(1).set(TspOptions.WORKERS, 2), feed)) {
      for (int i = 0; i < PAYMENTS; i++) {
        feed.send(Payment.deposit("d" + i, i % 2 == 0 ? "hot" : "cold" + i, 1), i);
      }
      feed.watermark(PAYMENTS);
      run.awaitOutcomes(PAYMENTS);

      assertThat(run.metric("schedule.choice"))
          .containsExactly("serial + depth-first/operation/isolated");
      assertThat(run.sum("schedule.choiceChanges")).isOne();
      assertThat(run.sum("schedule.criticalAccesses"))
          .isCloseTo(run.sum("schedule.graphAccesses") / 2, within(1L));
      assertThat(run.sum("schedule.usefulNanos")).isGreaterThan(PAYMENTS * 1_000_000L / 2);
      assertThat(run.sum("schedule.constructNanos")).isPositive();
      assertThat(run.sum("schedule.abortNanos")).isZero();
      assertThat(run.finish()).contains("d298 COMMITTED 150", "d299 COMMITTED 1").hasSize(PAYMENTS);
    }
  }

  private static long paySlowly(Payment payment, Transaction tx) throws InterruptedException {
    Thread.sleep(1);
    return payment.pay(tx);
  }
}
