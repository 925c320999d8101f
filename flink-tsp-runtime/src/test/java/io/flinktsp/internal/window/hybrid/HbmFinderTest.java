package io.flinktsp.internal.window.hybrid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.numa.FakeSystem;
import io.flinktsp.internal.numa.NumaNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HbmFinderTest {
  private static final String FROM_CPUS = "access1/initiators/read_bandwidth";
  private static final String FROM_ANY = "access0/initiators/read_bandwidth";

  private final FakeSystem system;

  HbmFinderTest(@TempDir Path root) {
    system = new FakeSystem(root);
  }

  @ParameterizedTest
  @ValueSource(strings = {"kernel-6.1.txt", "kernel-6.12.txt"})
  void eachSocketOfACapturedGuestGetsItsOwnHbmAndNotTheSlowNode(String capture) throws Exception {
    system.capture(capture);

    assertThat(hbmByNode(null)).isEqualTo(Map.of(0, List.of(2), 1, List.of(3)));
  }

  @Test
  void withoutBandwidthsOnlyListedNodesAreHbm() throws Exception {
    system.capture("no-bandwidth-files.txt");

    assertThat(hbmByNode(null)).isEmpty();
    assertThat(hbmByNode(List.of(3))).isEqualTo(Map.of(0, List.of(), 1, List.of(3)));
  }

  @ParameterizedTest
  @CsvSource({"0-3, 0-1;4", "0-1, 0;3", "0-3, 2-3"})
  void aCpusetThatLeavesNoLocalHbmOrNoDramMeansOrdinaryMemory(String cpus, String memory)
      throws Exception {
    system.capture("kernel-6.12.txt").cpuset(cpus, memory.replace(';', ','));

    assertThat(hbmByNode(null)).isEmpty();
    assertThat(hbmByNode(List.of(2, 3))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "100000, 200001, true",
    "100000, 200000, false",
    "100000, 30000, false",
    "0, 800000, false",
    "'', 800000, false",
    "100000, fast, false",
    "100000, 9223372036854775807, false"
  })
  void hbmHasOverTwiceTheBandwidthOfDram(String dram, String other, boolean isHbm) {
    system.nodes("0-1", "").node(0, FROM_CPUS, dram).node(1, FROM_CPUS, other);

    assertThat(found(null)).isEqualTo(isHbm ? List.of(1) : List.of());
  }

  @Test
  void bandwidthFromAnyInitiatorCountsOnlyWhereAllAreCpus() {
    system.nodes("0-1", "").node(0, FROM_ANY, "100000").node(1, FROM_ANY, "3000000");
    assertThat(found(null)).containsExactly(1);

    system.file("/sys/devices/system/node/has_generic_initiator", "1");
    assertThat(found(null)).isEmpty();

    system.node(0, FROM_CPUS, "100000").node(1, FROM_CPUS, "150000");
    assertThat(found(null)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "GenuineIntel, 6, 87, 2, true",
    "GenuineIntel, 6, 133, 2, true",
    "GenuineIntel, 6, 85, 2, false",
    "GenuineIntel, 6, 87, 3, false",
    "GenuineIntel, 15, 87, 2, false",
    "AuthenticAMD, 6, 87, 2, false"
  })
  void xeonPhiIsKnownByItsModelAndByHalfItsNodesHavingNoCpu(
      String vendor, int family, int model, int memoryNodes, boolean isHbm) {
    system
        .nodes(
            memoryNodes == 2
                ? new String[] {"0", "1", "", ""}
                : new String[] {"0", "1", "", "", ""})
        .file(
            "/proc/cpuinfo",
            "processor\t: 0\nvendor_id\t: %s\ncpu family\t: %d\nmodel name\t: 87\nmodel\t\t: %d"
                .formatted(vendor, family, model))
        .node(0, "distance", "10 21 41 31")
        .node(1, "distance", "21 10 31 41")
        .node(2, "meminfo", "Node 2 MemTotal: 4194304 kB")
        .node(3, "meminfo", "Node 3 MemTotal: 4194304 kB");

    assertThat(found(null)).isEqualTo(isHbm ? List.of(2, 3) : List.of());
    assertThat(hbmByNode(null)).isEqualTo(isHbm ? Map.of(0, List.of(3), 1, List.of(2)) : Map.of());
  }

  @ParameterizedTest
  @CsvSource({"4, slower than DRAM", "1, has CPUs", "5, does not have", "-1, does not have"})
  void aListedNodeThatCannotBeHbmIsRefusedWithTheReason(int node, String reason) throws Exception {
    system.capture("kernel-6.1.txt");

    assertThatThrownBy(() -> found(List.of(2, node)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("tsp.hbm.nodes", "node " + node, reason, "[2, 3, 4]");
  }

  @Test
  void aNodeWhoseSizeCannotBeReadIsNotUsed() throws Exception {
    system.capture("kernel-6.1.txt").node(2, "meminfo", "Node 2 MemTotal: many kB");

    assertThat(hbmByNode(null)).isEqualTo(Map.of(0, List.of(), 1, List.of(3)));
  }

  private List<Integer> found(List<Integer> listed) {
    return new HbmFinder(system.machine()).find(listed).stream().map(NumaNode::id).toList();
  }

  private Map<Integer, List<Integer>> hbmByNode(List<Integer> listed) {
    Map<Integer, List<Integer>> ids = new HashMap<>();
    new Sites(system.machine(), () -> 0)
        .byNode(new Settings.Hbm(listed, null, 0.1, null))
        .forEach((node, site) -> ids.put(node, site.hbm().stream().map(HbmNode::id).toList()));
    return ids;
  }
}
