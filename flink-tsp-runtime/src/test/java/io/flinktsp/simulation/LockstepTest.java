package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.route.ContentionPolicy;
import io.flinktsp.internal.route.HomePolicy;
import io.flinktsp.simulation.Lockstep.Counts;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LockstepTest {
  private static final HomePolicy GATHERED = (bundle, owners) -> new int[bundle.size()];

  @Test
  void aGatheredWatermarkCostsTwoHopsWhateverTheContention() throws Exception {
    Counts counts = count(4, GATHERED, new Ledger(10, 0.99));

    assertThat(counts.hops).isEqualTo(2);
    assertThat(counts.transactions).containsExactly(Ledger.EVENTS_PER_WATERMARK, 0, 0, 0);
    assertThat(counts.loanEnds[0]).as("loans, at most one per row").isBetween(1L, 20L);
  }

  @Test
  void spreadingSharesTheWorkAndCostsFewHopsOnlyWithoutContention() throws Exception {
    Counts wide =
        count(
            4, new ContentionPolicy(4, Lockstep.ALWAYS_WORTH_SPREADING), new Ledger(1_000_000, 0));
    Counts hot =
        count(
            4, new ContentionPolicy(4, Lockstep.ALWAYS_WORTH_SPREADING), new Ledger(10_000, 0.99));

    assertThat(LongStream.of(wide.transactions).min().orElseThrow())
        .isGreaterThan(Ledger.EVENTS_PER_WATERMARK / 5);
    assertThat(wide.hops).isLessThan(20);
    assertThat(hot.hops).isGreaterThan(200);
  }

  @Test
  void oneShardNeedsNoStubsLoansOrHops() throws Exception {
    Counts counts = count(1, GATHERED, new Ledger(10, 0));

    assertThat(counts.transactions).containsExactly(Ledger.EVENTS_PER_WATERMARK);
    assertThat(counts.stubs).containsExactly(0);
    assertThat(counts.loanEnds).containsExactly(0);
    assertThat(counts.hops).isZero();
  }

  @Test
  void rowsOfPartitionsAreLentSinglyAndACounterTiesNoShardsTogether() throws Exception {
    Counts plain = Tenants.count(4, false, 1);
    Counts paying = Tenants.count(4, true, 1);

    assertThat(plain.hops).isBetween(2L, 15L);
    assertThat(paying.hops).isBetween(2L, 15L);
    assertThat(LongStream.of(paying.loanEnds).sum() / 2)
        .as("loans, for the transfers that leave their shard")
        .isLessThan(4 * Ledger.EVENTS_PER_WATERMARK / 10);
  }

  private static Counts count(int shards, HomePolicy policy, Ledger ledger) throws Exception {
    try (Lockstep job = new Lockstep(Ledger.wiring(), shards, policy, 500)) {
      return job.run(ledger::next, Ledger.EVENTS_PER_WATERMARK, 1);
    }
  }
}
