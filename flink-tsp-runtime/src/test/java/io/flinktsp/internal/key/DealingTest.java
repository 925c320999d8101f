package io.flinktsp.internal.key;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DealingTest {
  @Test
  void aCodeGivesItsNumberBack() {
    IntStream.concat(
            IntStream.of(0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE),
            new SplittableRandom(1).ints(1_000))
        .forEach(number -> assertThat(Dealing.numberOf(Dealing.codeOf(number))).isEqualTo(number));
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {2, 3, 4, 5, 8, 16, 64})
  void tenNumbersForEachShardLeaveNoneWithOverTwelve(int shards) {
    assertThat(largestShare(IntStream.rangeClosed(1, 10 * shards), shards)).isLessThanOrEqualTo(12);
  }

  @ParameterizedTest(name = "stride {0}")
  @ValueSource(ints = {10, 100, 128, 1_000, 65_536})
  void idsWithAStrideSpreadToo(int stride) {
    assertThat(largestShare(IntStream.range(0, 800).map(id -> id * stride), 8)).isLessThan(135);
  }

  @Test
  void theGroupsAreThoseOfTheStoredFormat() {
    assertThat(
            IntStream.range(0, 5)
                .mapToObj(
                    number ->
                        KeyGroupRangeAssignment.assignToKeyGroup(
                            new RowKey(Dealing.codeOf(number), null), 128)))
        .containsExactly(0, 79, 30, 109, 60);
  }

  private static int largestShare(IntStream numbers, int shards) {
    Partitioner<Integer> owners =
        TransactionalOperator.partitioner(Table.of("warehouses", Integer.class, String.class), 128);
    int[] shares = new int[shards];
    numbers.forEach(number -> shares[owners.partition(number, shards)]++);
    return IntStream.of(shares).max().orElseThrow();
  }
}
