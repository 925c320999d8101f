package io.flinktsp.internal.numa;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.numa.NumaNode.Cpu;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MachineTest {
  private final FakeSystem system;

  MachineTest(@TempDir Path root) {
    system = new FakeSystem(root);
  }

  @ParameterizedTest
  @ValueSource(strings = {"kernel-6.1.txt", "kernel-6.12.txt", "no-bandwidth-files.txt"})
  void aCapturedGuestHasTwoSocketsAndThreeNodesOfMemoryOnly(String capture) throws Exception {
    Machine machine = system.capture(capture).machine();

    assertThat(cpusOf(machine)).isEqualTo(Map.of(0, List.of(0, 1), 1, List.of(2, 3)));
    assertThat(machine.cpuNodes()).extracting(NumaNode::socket).containsExactly(0, 1);
    assertThat(machine.nodes())
        .filteredOn(NumaNode::memoryOnly)
        .extracting(NumaNode::id)
        .containsExactly(2, 3, 4);
    assertThat(machine.nodes())
        .extracting(machine.nodeOf(3)::distanceTo)
        .containsExactly(21, 10, 23, 13, 24);
    assertThat(machine.cores()).isEqualTo(4);
  }

  @Test
  void aNodeOutsideTheCpusetIsNeitherUsedNorTakenForMemoryOnly() throws Exception {
    Machine machine = system.capture("kernel-6.12.txt").cpuset("3", "1,3").machine();

    assertThat(cpusOf(machine)).isEqualTo(Map.of(1, List.of(3)));
    assertThat(machine.nodes().get(0).memoryOnly()).isFalse();
    assertThat(machine.nodes())
        .filteredOn(NumaNode::memoryAllowed)
        .extracting(NumaNode::id)
        .containsExactly(1, 3);
    assertThat(machine.cores()).isEqualTo(1);
  }

  @Test
  void cpusThatAreAllowedButOfflineDoNotCount() {
    assertThat(system.nodes("0-1", "2").cpuset("0-239", "0-1").machine().cores()).isEqualTo(3);
  }

  @Test
  void distancesFollowTheOnlineNodesWhereIdsHaveGaps() {
    Machine machine =
        system
            .nodes("0-1")
            .file("/sys/devices/system/node/online", "0,8,252")
            .node(8, "cpulist", "2")
            .node(252, "cpulist", "")
            .node(8, "distance", "40 10 80")
            .file("/sys/devices/system/cpu/online", "0-2")
            .machine();

    assertThat(machine.nodes())
        .extracting(machine.nodeOf(2)::distanceTo)
        .containsExactly(40, 10, 80);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "10", "10 21 31", "10 far"})
  void damagedDistancesMakeAllOtherNodesEquallyFar(String row) {
    Machine machine = system.nodes("0", "1").node(0, "distance", row).machine();

    assertThat(machine.nodes()).extracting(machine.nodeOf(0)::distanceTo).containsExactly(10, 20);
  }

  @Test
  void nodesOfUnknownPackagesAreSocketsOfTheirOwn() {
    system
        .nodes("0", "1", "2")
        .cpu(0, "physical_package_id", "-1")
        .cpu(1, "physical_package_id", "-1");

    assertThat(system.machine().nodes()).extracting(NumaNode::socket).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2-", "3-2", "two", "2,,3", "2-99999999999", "-2", "1-3", "\0"})
  void aDamagedListOfCpusMakesOneNodeAndOneWarning(String list) {
    system.nodes("0-1", "2-3").node(1, "cpulist", list);

    assertOneNodeBecauseOf("node1/cpulist");
  }

  @Test
  void aNodeWithoutItsListOfCpusIsNotTakenForMemoryOnly() throws Exception {
    system.nodes("0-1", "2-3").without("/sys/devices/system/node/node1/cpulist");

    assertOneNodeBecauseOf("node1/cpulist");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0-", "0 1"})
  void aDamagedListOfNodesMakesOneNodeAndOneWarning(String list) {
    system.nodes("0-1", "2-3").file("/sys/devices/system/node/online", list);

    assertOneNodeBecauseOf("node/online");
  }

  @Test
  void aSystemThatSaysNothingHasOneNodeAndNoWarning() {
    try (Warnings warnings = new Warnings()) {
      Machine machine = system.machine();

      assertThat(machine.nodes()).hasSize(1);
      assertThat(machine.cores()).isEqualTo(Runtime.getRuntime().availableProcessors());
      assertThat(warnings.lines()).isEmpty();
    }
  }

  @Test
  void anInterruptedThreadReadsTheSameMachine() {
    system.nodes("0-1", "2-3");
    Thread.currentThread().interrupt();
    Machine machine = system.machine();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(machine.nodes()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "max 100000, max 100000, 16",
    "max 100000, 250000 100000, 3",
    "200000 100000, 800000 100000, 2",
    "max 100000, 1000 100000, 1",
    "max 100000, 6400000 100000, 16",
    "100000 0, 100000, 16",
    "'', lots, 16"
  })
  void theTightestQuotaOfAVersion2GroupAndItsParentsCounts(String parent, String own, int cores) {
    system
        .nodes("0-7", "8-15")
        .file("/proc/self/cgroup", "0::/pods/flink:1")
        .file(
            "/proc/self/mountinfo",
            "cut off\n30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw")
        .file("/sys/fs/cgroup/pods/cpu.max", parent)
        .file("/sys/fs/cgroup/pods/flink:1/cpu.max", own)
        .file("/sys/fs/cgroup/pods/other/cpu.max", "100000 100000");

    assertThat(system.machine().cores()).isEqualTo(cores);
  }

  @ParameterizedTest
  @CsvSource({
    "/, /docker/a, /docker/a, 150000, 2",
    "/, /docker/a, /docker, 300000, 3",
    "/, /docker/a, /docker/a, -1, 16",
    "/docker/a, /docker/a, '', 400000, 4",
    "/docker/a, /docker/a/job, /job, 500000, 5",
    "/docker/a, /docker/ab, /b, 100000, 16"
  })
  void aVersion1QuotaIsFoundOnAHostAndInAContainer(
      String mounted, String group, String folder, String quota, int cores) {
    system
        .nodes("0-7", "8-15")
        .file("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:" + group + "\n0::/")
        .file(
            "/proc/self/mountinfo",
            "36 27 0:32 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
                + "37 27 0:33 "
                + mounted
                + " /cg/cpu\\040time rw - cgroup cgroup rw,cpu,cpuacct")
        .file("/cg/cpuset/cpu.cfs_quota_us", "1")
        .file("/cg/cpuset/cpu.cfs_period_us", "1")
        .file("/cg/cpu time" + folder + "/cpu.cfs_quota_us", quota)
        .file("/cg/cpu time" + folder + "/cpu.cfs_period_us", "100000");

    assertThat(system.machine().cores()).isEqualTo(cores);
  }

  private void assertOneNodeBecauseOf(String file) {
    try (Warnings warnings = new Warnings()) {
      Machine machine = system.machine();

      assertThat(machine.nodes()).hasSize(1);
      assertThat(cpusOf(machine)).isEqualTo(Map.of(0, List.of(0, 1, 2, 3)));
      assertThat(warnings.lines()).singleElement().asString().contains(file);
    }
  }

  private static Map<Integer, List<Integer>> cpusOf(Machine machine) {
    return machine.cpuNodes().stream()
        .collect(
            Collectors.toMap(NumaNode::id, node -> node.cpus().stream().map(Cpu::id).toList()));
  }
}
