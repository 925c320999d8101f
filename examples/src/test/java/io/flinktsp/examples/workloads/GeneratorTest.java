package io.flinktsp.examples.workloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.flinktsp.api.Outcome;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratorTest {
  private static final int EVENTS = 20_000;

  @ParameterizedTest
  @EnumSource
  void anEventDependsOnTheSeedAndItsIndexAlone(Workloads kind) throws Exception {
    Workload<?> workload = kind.create(kind.defaults().build());
    Workload<?> shipped = InstantiationUtil.clone(workload);
    Workload<?> reseeded = kind.create(kind.defaults().seed(2).build());

    assertThat(shipped.event(999)).usingRecursiveComparison().isEqualTo(workload.event(999));
    assertThat(shipped.replay(1_000)).isEqualTo(workload.replay(1_000));
    assertThat(reseeded.replay(1_000)).isNotEqualTo(workload.replay(1_000));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.6, 0.99, 3})
  void keysFollowZipfsLaw(double skew) {
    int keys = 50;
    int samples = 500_000;
    Zipf zipf = Zipf.of(keys, skew);
    Draws draws = new Draws(1, 0);
    int[] counts = new int[keys];
    for (int i = 0; i < samples; i++) {
      counts[(int) zipf.key(draws.next())]++;
    }

    double total = IntStream.rangeClosed(1, keys).mapToDouble(k -> Math.pow(k, -skew)).sum();
    for (int key = 0; key < keys; key++) {
      double expected = samples * Math.pow(key + 1, -skew) / total;
      assertThat((double) counts[key]).isCloseTo(expected, within(5 * Math.sqrt(expected)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void theAbortRatioRejectsThatShareOfWhatWouldCommit(Workloads kind) {
    long usual = kind.create(kind.defaults().keys(10).build()).replay(EVENTS).committed();
    long half =
        kind.create(kind.defaults().keys(10).abortRatio(0.5).build()).replay(EVENTS).committed();
    long none = kind.create(kind.defaults().abortRatio(1).build()).replay(EVENTS).committed();

    assertThat((double) half / usual).isCloseTo(0.5, within(0.03));
    assertThat(none).isZero();
  }

  @Test
  void theMultiPartitionShareSpreadsOverTheSpanAndTheRestStayInOnePartition() {
    Knobs knobs =
        Workloads.GREP_AND_SUM
            .defaults()
            .keys(1_003)
            .partitions(8)
            .multiPartitionShare(0.3)
            .build();
    GrepAndSum workload = new GrepAndSum(knobs);
    int spread = 0;
    for (int index = 0; index < EVENTS; index++) {
      long[] keys = workload.event(index).keys();
      long partitions = Arrays.stream(keys).map(knobs::partitionOf).distinct().count();
      assertThat(Arrays.stream(keys).allMatch(key -> key >= 0 && key < 1_003)).isTrue();
      assertThat(partitions).isIn(1L, 4L);
      spread += partitions > 1 ? 1 : 0;
    }

    assertThat((double) spread / EVENTS).isCloseTo(0.3, within(0.02));
  }

  @Test
  void halfOfTheLedgerIsDepositsAndSixEighthsOfTradesAreBids() {
    var ledger = new StreamingLedger(Workloads.STREAMING_LEDGER.defaults().build());
    var bidding = new OnlineBidding(Workloads.ONLINE_BIDDING.defaults().build());

    assertThat(LongStream.range(0, EVENTS).filter(i -> ledger.event(i).isDeposit()).count())
        .isCloseTo(10_000, within(300L));
    assertThat(
            LongStream.range(0, EVENTS)
                .filter(i -> bidding.event(i).kind() == OnlineBidding.Kind.BID)
                .count())
        .isCloseTo(15_000, within(300L));
  }

  @ParameterizedTest
  @EnumSource
  void swappingNeighboursChangesTheDigest(Workloads kind) {
    Workload<?> workload = kind.create(kind.defaults().build());

    assertThat(replayWithNeighboursSwapped(workload)).isNotEqualTo(workload.replay(EVENTS));
  }

  @Test
  void aDigestIgnoresOrderButNotStatusResultOrWhoGotWhich() {
    var first = StreamingLedger.Request.deposit(0, 1, 1, 1, 1);
    var second = StreamingLedger.Request.deposit(1, 1, 1, 1, 1);
    Digest digest = digest(Outcome.committed(first, 0, 7L), Outcome.rejected(second, 1, "no"));

    assertThat(digest)
        .isEqualTo(digest(Outcome.rejected(second, 1, "no"), Outcome.committed(first, 0, 7L)))
        .isNotEqualTo(digest(Outcome.committed(first, 0, 8L), Outcome.rejected(second, 1, "no")))
        .isNotEqualTo(digest(Outcome.committed(second, 1, 7L), Outcome.rejected(first, 0, "no")))
        .isNotEqualTo(digest(Outcome.committed(first, 0, 7L), Outcome.late(second, 1)));
    assertThat(digest.committed()).isEqualTo(1);
  }

  @Test
  void costLeavesValuesAlone() {
    Cost cost = Cost.ofMicros(1);

    assertThat(cost.steps()).isPositive();
    assertThat(LongStream.of(0, -1, 42, Long.MIN_VALUE).map(cost::spend))
        .containsExactly(0L, -1L, 42L, Long.MIN_VALUE);
  }

  @Test
  void aBadKnobIsNamedWithItsValue() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Workloads.GREP_AND_SUM.defaults().skew(Double.NaN).build())
        .withMessage("The skew must be from 0 to 10, but is NaN");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Workloads.GREP_AND_SUM.defaults().keys(3).partitions(4).build())
        .withMessage("The number of partitions must be from 1 to 3, but is 4");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> new StreamingLedger(Workloads.STREAMING_LEDGER.defaults().length(9).build()))
        .withMessage("The transaction length of Streaming Ledger is fixed at 4, but is set to 9");
  }

  private static <E extends Workload.Event> Digest replayWithNeighboursSwapped(
      Workload<E> workload) {
    Workload.Serial<E> serial = workload.serial();
    Digest digest = new Digest();
    for (long index = 0; index < EVENTS; index++) {
      digest.add(index ^ 1, serial.apply(workload.event(index ^ 1)));
    }
    return digest;
  }

  private static Digest digest(
      Outcome<StreamingLedger.Request, Long> first, Outcome<StreamingLedger.Request, Long> second) {
    Digest digest = new Digest();
    digest.add(first);
    digest.add(second);
    return digest;
  }
}
