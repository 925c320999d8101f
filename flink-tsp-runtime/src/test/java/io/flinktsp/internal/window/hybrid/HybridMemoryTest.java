package io.flinktsp.internal.window.hybrid;

import static io.flinktsp.internal.window.kpa.Impact.HIGH;
import static io.flinktsp.internal.window.kpa.Impact.LOW;
import static io.flinktsp.internal.window.kpa.Impact.URGENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.numa.Warnings;
import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.Block;
import io.flinktsp.internal.window.kpa.BudgetSpentException;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.PlainAllocator;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Placement on a made-up machine, whose HBM nodes have 100 MiB to give. */
class HybridMemoryTest {
  private static final long MIB = 1 << 20;
  private static final long AMPLE = 1000 * MIB;
  private static final Settings.Hbm DEFAULTS = new Settings.Hbm(null, null, 0.1, null);

  private final FakeKernel kernel;

  HybridMemoryTest(@TempDir Path root) {
    kernel = new FakeKernel(root);
  }

  @ParameterizedTest
  @CsvSource({"0, 2, 0", "1, 3, 1"})
  void arraysGoToTheCallersHbmAndRecordsToItsDram(int cpu, int hbm, int dram) {
    try (HybridMemory memory = kernel.open(DEFAULTS, AMPLE)) {
      kernel.cpu = cpu;
      for (Impact impact : Impact.values()) {
        assertThat(kernel.nodeOf(memory.arrays().allocate(MIB, impact))).isEqualTo(hbm);
        assertThat(kernel.nodeOf(memory.records().allocate(128, impact))).isEqualTo(dram);
      }

      assertThat(gauge(memory, "hbmBytes")).isEqualTo(3 * MIB);
      assertThat(gauge(memory, "dramBytes")).isEqualTo(3 * 128);
      assertThat(gauge(memory, "spilledBytes")).isZero();
    }
  }

  @Test
  void onlyUrgentWorkGetsTheReserveAndThenSpillsToo() {
    try (HybridMemory memory = kernel.open(DEFAULTS, AMPLE)) {
      assertThat(onHbm(memory, HIGH, 50)).hasSize(45);
      assertThat(onHbm(memory, LOW, 1)).isEmpty();
      assertThat(onHbm(memory, URGENT, 7)).hasSize(5);

      assertThat(gauge(memory, "spilledBytes")).isEqualTo(16 * MIB);
      assertThat(gauge(memory, "hbmCapacityUse")).isEqualTo(1);
      assertThat(kernel.populatedMebibytes()).isEqualTo(100);
    }
  }

  @Test
  void theReserveIsWholeAgainAndAnyonesOnceUrgentWorkIsDone() {
    try (HybridMemory first = kernel.open(DEFAULTS, AMPLE);
        HybridMemory second = kernel.open(DEFAULTS, AMPLE)) {
      onHbm(first, LOW, 45);
      onHbm(first, URGENT, 5).forEach(first.arrays()::free);

      assertThat(onHbm(first, LOW, 5)).isEmpty();
      assertThat(onHbm(second, URGENT, 6)).hasSize(5);
    }
  }

  @Test
  void whatOtherProcessesHoldCountsAtOnce() {
    try (HybridMemory memory = kernel.open(DEFAULTS, AMPLE)) {
      kernel.othersTake(92);
      assertThat(onHbm(memory, URGENT, 10)).hasSize(4);

      kernel.othersTake(80);
      kernel.nanos += HbmNode.SAMPLE_NANOS;
      assertThat(onHbm(memory, URGENT, 10)).hasSize(6);
    }
  }

  @Test
  void theSubtasksOfAJobShareItsLimit() {
    Settings.Hbm limited = new Settings.Hbm(null, 20 * MIB, 0, null);
    try (HybridMemory second = kernel.open(limited, AMPLE)) {
      try (HybridMemory first = kernel.open(limited, AMPLE)) {
        assertThat(onHbm(first, LOW, 7)).hasSize(7);
        assertThat(onHbm(second, URGENT, 7)).hasSize(3);
      }
      assertThat(onHbm(second, URGENT, 10)).hasSize(7);
    }
  }

  @Test
  void scarceHbmTurnsAwayLowThenHighImpactAndBusyDramBringsThemBack() {
    try (HybridMemory memory = kernel.open(DEFAULTS, AMPLE)) {
      Block records = memory.records().allocate(MIB, LOW);
      Block array = onHbm(memory, HIGH, 38).get(0); // 76 of the 90 MiB that are not reserved.

      pass(memory, 15, records, 0);
      assertThat(shares(memory)).containsExactly(20, 20, 5);
      pass(memory, 15, array, 10 * MIB); // Traffic on HBM is no load on DRAM.
      assertThat(shares(memory)).containsExactly(20, 10, 0);
      assertThat(List.of(gauge(memory, "knobHigh"), gauge(memory, "knobLow")))
          .containsExactly(0.5, 0.0);

      pass(memory, 100, records, 17 * MIB / 2); // Both are about 85% used.
      assertThat(shares(memory)).containsExactly(20, 10, 0);

      pass(memory, 12, records, 10 * MIB);
      assertThat(gauge(memory, "dramBandwidthUse")).isEqualTo(1);
      assertThat(shares(memory)).containsExactly(20, 20, 2);
      assertThat(gauge(memory, "spilledBytes")).isZero();
    }
  }

  @Test
  void theKnobOpensAgainWhenHbmHasComeFreeDuringAPause() {
    try (HybridMemory memory = kernel.open(DEFAULTS, AMPLE)) {
      kernel.othersTake(85);
      kernel.nanos += 1_000_000_000;
      assertThat(shares(memory)).containsExactly(20, 0, 0);

      kernel.othersTake(50);
      kernel.nanos += 1_000_000_000;
      assertThat(shares(memory)).containsExactly(20, 20, 20);
    }
  }

  @Test
  void aSpentBudgetRefusesWithoutChangeUntilABlockIsFreed() {
    try (HybridMemory memory = kernel.open(DEFAULTS, 256 << 10)) {
      Block array = memory.arrays().allocate(128 << 10, URGENT);
      memory.records().allocate(128 << 10, LOW);

      for (long bytes : List.of(1L, Long.MAX_VALUE)) {
        assertThatThrownBy(() -> memory.arrays().allocate(bytes, URGENT))
            .isInstanceOf(BudgetSpentException.class);
      }
      assertThat(memory.records().usedBytes()).isEqualTo(memory.records().budgetBytes());
      memory.arrays().free(array);
      assertThat(memory.records().allocate(128 << 10, LOW).bytes()).isEqualTo(128 << 10);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {256 << 10, 8 << 20, 200 << 20})
  void randomBlocksNeverOverlapAndAllMemoryComesBack(long budgetBytes) {
    Random random = new Random(budgetBytes);
    List<Block> live = new ArrayList<>();
    NavigableMap<Long, Long> ends = new TreeMap<>(Map.of(0L, 0L));
    int refusals = 0;
    try (HybridMemory memory = kernel.open(DEFAULTS, budgetBytes)) {
      Allocator allocator = memory.arrays();
      for (int step = 0; step < 6000; step++) {
        if (!live.isEmpty() && random.nextInt(5) < 2) {
          Block block = live.remove(random.nextInt(live.size()));
          assertThat(kernel.nodeOf(block)).isIn(0, 2);
          ends.remove(block.address());
          allocator.free(block);
          continue;
        }
        long bytes = 1 + random.nextLong(1L << random.nextInt(24));
        try {
          Block block =
              allocator.allocate(bytes, List.of(URGENT, HIGH, LOW).get(random.nextInt(3)));
          long end = block.address() + block.bytes();
          assertThat(block.bytes()).isBetween(bytes, Math.max(64, bytes + bytes / 4));
          assertThat(block.address() % Long.BYTES).isZero();
          assertThat(ends.lowerEntry(end).getValue()).isLessThanOrEqualTo(block.address());
          ends.put(block.address(), end);
          live.add(block);
        } catch (BudgetSpentException e) {
          assertThat(allocator.usedBytes() + Slabs.sizeFor(bytes, 4096)).isGreaterThan(budgetBytes);
          refusals++;
        }
      }
      assertThat(refusals).isPositive();
      assertThat(allocator.usedBytes()).isEqualTo(live.stream().mapToLong(Block::bytes).sum());

      live.forEach(allocator::free);
      assertThat(kernel.populatedMebibytes()).as("spares").isLessThanOrEqualTo(12);
      assertThat(allocator.allocate(budgetBytes, LOW)).satisfies(allocator::free);
    }
    assertThat(kernel.populatedMebibytes()).isZero();
  }

  @Test
  void aFreedOrForeignBlockIsRefusedAndCloseTakesAllMemory() {
    HybridMemory memory = kernel.open(DEFAULTS, AMPLE);
    Block freed = memory.arrays().allocate(100, LOW);
    Block out = memory.arrays().allocate(10 * MIB, LOW);
    memory.arrays().free(freed);
    try (HybridMemory other = kernel.open(DEFAULTS, AMPLE)) {
      assertThatThrownBy(() -> other.arrays().free(out)).hasMessageContaining("another");
    }
    assertThatThrownBy(() -> memory.arrays().free(freed)).hasMessageContaining("already free");
    assertThatThrownBy(freed::address).hasMessageContaining("freed");
    assertThatThrownBy(() -> memory.arrays().allocate(0, LOW)).hasMessageContaining("0 bytes");

    memory.close();
    memory.close();
    memory.arrays().free(out);

    assertThat(kernel.populatedMebibytes()).isZero();
    assertThat(memory.arrays().usedBytes()).isZero();
    assertThatThrownBy(out::address).hasMessageContaining("freed");
    assertThatThrownBy(() -> memory.records().allocate(1, LOW)).hasMessageContaining("closed");
  }

  @Test
  void ifBindingIsRefusedThereIsOneWarningAndOrdinaryMemory() {
    kernel.refusedNode = 3;
    try (Warnings warnings = new Warnings();
        HybridMemory memory = kernel.open(DEFAULTS, AMPLE)) {
      memory.arrays().allocate(1000, URGENT);

      assertThat(warnings.lines()).singleElement().asString().contains("ordinary memory", "mbind");
      assertThat(kernel.mappings()).isZero();
      assertThat(List.of(gauge(memory, "hbmBytes"), gauge(memory, "dramBytes")))
          .containsExactly(0.0, 1000.0);
    }
  }

  @Test
  void aLimitOfZeroMeansOrdinaryMemory() {
    try (HybridMemory memory = kernel.open(new Settings.Hbm(null, 0L, 0.1, null), AMPLE)) {
      assertThat(memory.arrays()).isInstanceOf(PlainAllocator.class);
      assertThat(kernel.mappings()).isZero();
    }
  }

  /** Allocates blocks of 2 MiB, and returns those on HBM. The others must be on DRAM. */
  private List<Block> onHbm(HybridMemory memory, Impact impact, int count) {
    List<Block> blocks =
        Stream.generate(() -> memory.arrays().allocate(2 * MIB, impact)).limit(count).toList();
    assertThat(blocks).extracting(kernel::nodeOf).isSubsetOf(0, 2);
    return blocks.stream().filter(block -> kernel.nodeOf(block) == 2).toList();
  }

  /** Returns how many of 20 small blocks go to HBM, for urgent, high and low impact. */
  private List<Integer> shares(HybridMemory memory) {
    List<Integer> shares = new ArrayList<>();
    for (Impact impact : List.of(URGENT, HIGH, LOW)) {
      List<Block> blocks =
          Stream.generate(() -> memory.arrays().allocate(64, impact)).limit(20).toList();
      shares.add((int) blocks.stream().filter(block -> kernel.nodeOf(block) == 2).count());
      blocks.forEach(memory.arrays()::free);
    }
    return shares;
  }

  /** Lets so many samples pass, with the given traffic to a block in each. */
  private void pass(HybridMemory memory, int samples, Block block, long bytes) {
    for (int sample = 0; sample < samples; sample++) {
      memory.arrays().reportTraffic(block, bytes);
      kernel.nanos += HbmNode.SAMPLE_NANOS;
      memory.arrays().free(memory.arrays().allocate(64, URGENT));
    }
  }

  private static double gauge(HybridMemory memory, String name) {
    return memory.gauges().get(name).get().doubleValue();
  }
}
