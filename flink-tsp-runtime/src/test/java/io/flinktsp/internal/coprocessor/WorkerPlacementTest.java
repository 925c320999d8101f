package io.flinktsp.internal.coprocessor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.flinktsp.api.TspOptions.Pinning;
import io.flinktsp.api.TspOptions.Sharing;
import io.flinktsp.internal.numa.Affinity;
import io.flinktsp.internal.numa.FakeSystem;
import io.flinktsp.internal.numa.Warnings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Workers on made-up machines, whose pinning is only noted. */
@Timeout(120)
class WorkerPlacementTest {
  private static final int ROWS = 24_000;

  private final FakeSystem system;
  private final FakeAffinity affinity = new FakeAffinity();

  /** Two sockets of two nodes of two CPUs. Node 3 is nearer to node 0 than node 2 is. */
  WorkerPlacementTest(@TempDir Path root) {
    system =
        new FakeSystem(root)
            .nodes("0-1", "2-3", "4-5", "6-7")
            .node(0, "distance", "10 12 32 21")
            .node(1, "distance", "12 10 21 32")
            .node(2, "distance", "32 21 10 12")
            .node(3, "distance", "21 32 12 10");
    for (int cpu = 0; cpu < 8; cpu++) {
      system.cpu(cpu, "physical_package_id", String.valueOf(cpu / 4));
    }
  }

  @Test
  void helpersFillTheCallersNodeAndThenTheNearestAndTheCallerIsLeftAlone() throws Exception {
    affinity.cpu = 5;
    try (Coprocessor coprocessor = acquire(8, Pinning.AUTO, Sharing.SHARED_EVERYTHING)) {
      assertThat(Helpers.ask(coprocessor, 8, affinity.mask::get))
          .containsExactly(
              "any", "{4, 5}", "{6, 7}", "{6, 7}", "{2, 3}", "{2, 3}", "{0, 1}", "{0, 1}");
    }
  }

  @Test
  void allCoresAreTakenBeforeASecondHardwareThreadAndOnlyWithinTheCpuset() throws Exception {
    system.nodes("0-3", "4-7").cpuset("0-3,5-7", "0-1");
    for (int cpu = 0; cpu < 8; cpu++) {
      system.cpu(cpu, "thread_siblings_list", (cpu & ~1) + "," + (cpu | 1));
    }
    try (Coprocessor coprocessor = acquire(9, Pinning.CORE, Sharing.SHARED_NOTHING)) {
      assertThat(Helpers.ask(coprocessor, 9, affinity.mask::get))
          .containsExactly("any", "{2}", "{5}", "{6}", "{1}", "{3}", "{7}", "{0}", "{2}");
    }
  }

  @Test
  void aWorkerStealsOnItsNodeThenOnItsSocketThenByDistance() {
    try (Coprocessor coprocessor = acquire(8, Pinning.AUTO, Sharing.SHARED_EVERYTHING)) {
      // By worker, the nodes are 0 0 1 1 3 3 2 2.
      assertThat(coprocessor.placement(8).neighboursOf(1)).containsExactly(0, 2, 3, 4, 5, 6, 7);
      assertThat(coprocessor.placement(8).neighboursOf(6)).containsExactly(7, 4, 5, 2, 3, 0, 1);

      affinity.cpu = 4;
      assertThat(coprocessor.placement(8).neighboursOf(6)).containsExactly(7, 0, 4, 5, 2, 3, 1);
    }
  }

  @ParameterizedTest
  @CsvSource({"SHARED_NOTHING, 5", "SHARED_PER_SOCKET, 4567", "SHARED_EVERYTHING, 01234567"})
  void sharingSaysWhomAWorkerMayHelp(Sharing sharing, String homes) {
    try (Coprocessor coprocessor = acquire(8, Pinning.AUTO, sharing)) {
      WorkerPlacement placement = coprocessor.placement(8);

      assertThat(
              IntStream.range(0, 8)
                  .filter(home -> placement.mayHelp(5, home))
                  .mapToObj(String::valueOf)
                  .collect(Collectors.joining()))
          .isEqualTo(homes);
    }
  }

  @Test
  void aRowKeepsItsNodeWhereverTheCallerIsAndWhileItsNodeHasAWorker() {
    int[] nodeOfWorker = {0, 0, 1, 1, 3, 3, 2, 2};
    try (Coprocessor coprocessor = acquire(8, Pinning.AUTO, Sharing.SHARED_EVERYTHING)) {
      int[] nodes =
          homes(coprocessor.placement(8)).map(workerIndex -> nodeOfWorker[workerIndex]).toArray();

      for (int cpu = 0; cpu < 8; cpu++) {
        affinity.cpu = cpu;
        nodeOfWorker[0] = cpu / 2;
        for (int workerCount : List.of(7, 8)) {
          assertThat(
                  homes(coprocessor.placement(workerCount))
                      .map(workerIndex -> nodeOfWorker[workerIndex])
                      .toArray())
              .isEqualTo(nodes);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"AUTO, 8, 8", "AUTO, 3, 3", "AUTO, 11, 11", "AUTO, 8, 1", "NONE, 8, 8", "NONE, 8, 3"})
  void rowsAreSpreadEvenlyThoughTheirHashesAreSmall(Pinning pinning, int workers, int workerCount) {
    try (Coprocessor coprocessor = acquire(workers, pinning, Sharing.SHARED_NOTHING)) {
      int[] rows = new int[workerCount];
      homes(coprocessor.placement(workerCount)).forEach(workerIndex -> rows[workerIndex]++);

      for (int count : rows) {
        assertThat(count).isCloseTo(ROWS / workerCount, withinPercentage(2));
      }
    }
  }

  @Test
  void aCallerOnANodeWithoutHelpersOwnsNoRowAndMayHelpAnyone() {
    try (Coprocessor coprocessor = acquire(2, Pinning.AUTO, Sharing.SHARED_NOTHING)) {
      assertThat(coprocessor.placement(2).mayHelp(0, 1)).isFalse();

      affinity.cpu = 7;
      assertThat(homes(coprocessor.placement(2)).distinct()).containsExactly(1);
      assertThat(coprocessor.placement(2).mayHelp(0, 1)).isTrue();
    }
  }

  @Test
  void aWorkerWhoseHelperIsBusyGoesToAnotherOnItsNodeOnly() throws Exception {
    system.nodes("0-2", "3-7");
    CyclicBarrier meeting = new CyclicBarrier(2);
    try (Coprocessor first = acquire(8, Pinning.CORE, Sharing.SHARED_EVERYTHING);
        Coprocessor second = acquire(8, Pinning.CORE, Sharing.SHARED_EVERYTHING)) {
      first.run(
          2,
          (workerIndex, failed) -> {
            if (workerIndex == 0) {
              assertThat(Helpers.ask(second, 2, affinity.mask::get)).containsExactly("any", "{2}");
            }
            meeting.await(60, TimeUnit.SECONDS);
          });

      // Now both helpers of the first node are kept, and five of the other are free.
      CyclicBarrier three = new CyclicBarrier(3);
      first.run(
          3,
          (workerIndex, failed) -> {
            if (workerIndex == 0) {
              assertThat(workersThatComeBefore(second, 7)).doesNotContain(1, 2);
            }
            three.await(60, TimeUnit.SECONDS);
          });
    }
  }

  @ParameterizedTest
  @CsvSource({"AUTO, 2-3", "NONE, 0-7"})
  void nothingNativeIsLoadedOnOneNodeOrWithoutPinning(Pinning pinning, String cpuset)
      throws Exception {
    system.cpuset(cpuset, "0-3");
    try (Coprocessor coprocessor = acquire(4, pinning, Sharing.SHARED_PER_SOCKET)) {
      assertThat(Helpers.ask(coprocessor, 4, affinity.mask::get)).containsOnly("any");
      assertThat(coprocessor.placement(4).mayHelp(1, 3)).isTrue();
      assertThat(affinity.loaded).isFalse();
    }
  }

  @Test
  void ifTheKernelRefusesToPinThereIsOneWarningAndOneNode() throws Exception {
    affinity.refuses = true;
    try (Warnings warnings = new Warnings();
        Coprocessor coprocessor = acquire(8, Pinning.AUTO, Sharing.SHARED_PER_SOCKET)) {
      assertThat(Helpers.ask(coprocessor, 8, affinity.mask::get)).containsOnly("any");

      assertThat(warnings.lines()).singleElement().asString().contains("unpinned", "not permitted");
      assertThat(coprocessor.placement(8).mayHelp(1, 7)).isTrue();
    }
  }

  /** Runs workers up to the last, each of which stays until the last has come. */
  private static Set<Integer> workersThatComeBefore(Coprocessor coprocessor, int last)
      throws Exception {
    Set<Integer> indexes = ConcurrentHashMap.newKeySet();
    CountDownLatch lastCame = new CountDownLatch(1);
    coprocessor.run(
        last + 1,
        (workerIndex, failed) -> {
          indexes.add(workerIndex);
          if (workerIndex == last) {
            lastCame.countDown();
          }
          if (workerIndex == 0 || workerIndex > 2) {
            lastCame.await();
          }
        });
    return indexes;
  }

  private static IntStream homes(WorkerPlacement placement) {
    return IntStream.range(0, ROWS).map(placement::homeOf);
  }

  private Coprocessor acquire(int workers, Pinning pinning, Sharing sharing) {
    return Coprocessor.acquire(
        "placement",
        workers - 1,
        sharing,
        () ->
            new Pool(
                new CpuLayout(system.machine(), pinning, affinity::load),
                getClass().getClassLoader()));
  }

  private static final class FakeAffinity implements Affinity {
    @SuppressWarnings("ThreadLocalUsage") // Each test has its own machine.
    final ThreadLocal<String> mask = ThreadLocal.withInitial(() -> "any");

    int cpu;
    boolean refuses;
    boolean loaded;

    Affinity load() {
      loaded = true;
      return this;
    }

    @Override
    public int currentCpu() {
      return cpu;
    }

    @Override
    public void pin(BitSet cpus) throws IOException {
      if (refuses) {
        throw new IOException("not permitted");
      }
      mask.set(cpus.toString());
    }
  }
}
