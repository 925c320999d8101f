package io.flinktsp.internal.window.hybrid;

import io.flinktsp.internal.numa.Machine;
import io.flinktsp.internal.numa.NumaNode;
import io.flinktsp.internal.numa.SystemFiles;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells HBM from the other nodes without CPUs: CXL and persistent memory, which are slower than
 * DRAM, and a GPU's memory, which is fast only for the GPU. In doubt, a node is not HBM.
 */
final class HbmFinder {
  private static final Set<Integer> XEON_PHI_MODELS = Set.of(0x57, 0x85);
  private static final long MEBIBYTE = 1 << 20;

  private final Machine machine;
  private final SystemFiles files;

  HbmFinder(Machine machine) {
    this.machine = machine;
    files = machine.files();
  }

  /**
   * Returns the HBM nodes that the process may use.
   *
   * @param listed the nodes that the user says are HBM, or null to go by the firmware
   */
  List<NumaNode> find(@Nullable List<Integer> listed) {
    if (listed != null) {
      listed.forEach(this::checkListed);
    }
    return machine.nodes().stream()
        .filter(node -> node.memoryOnly() && node.memoryAllowed())
        .filter(node -> listed != null ? listed.contains(node.id()) : isHbm(node))
        .toList();
  }

  /** Tells whether no CPU is nearer to a memory than a node's. From afar, HBM loses to DRAM. */
  boolean isLocal(NumaNode memory, NumaNode cpus) {
    return cpus.distanceTo(memory) <= nearestCpus(memory).distanceTo(memory);
  }

  /** Returns how many bytes a second the nearest CPUs can read from a node, by the firmware. */
  Optional<Long> bandwidthOf(NumaNode node) {
    Optional<Long> fromCpus = files.number(node.file("access1/initiators/read_bandwidth"));
    if (fromCpus.isEmpty() && !hasOtherInitiators()) {
      fromCpus = files.number(node.file("access0/initiators/read_bandwidth"));
    }
    return fromCpus.filter(rate -> rate > 0 && rate < 1L << 32).map(rate -> rate * MEBIBYTE);
  }

  private boolean isHbm(NumaNode node) {
    return timesDram(node).map(ratio -> ratio > 2).orElseGet(this::isXeonPhiInFlatMode);
  }

  private Optional<Double> timesDram(NumaNode node) {
    return bandwidthOf(node)
        .flatMap(own -> bandwidthOf(nearestCpus(node)).map(dram -> (double) own / dram));
  }

  /** Class 0 gives the best bandwidth of any initiator, which may then be a GPU. */
  private boolean hasOtherInitiators() {
    return files
        .read("/sys/devices/system/node/has_generic_initiator", list -> !list.isEmpty())
        .orElse(false);
  }

  /** Its firmware gives no bandwidth, and it has no other kind of memory without CPUs. */
  private boolean isXeonPhiInFlatMode() {
    return files.field("/proc/cpuinfo", "vendor_id", "GenuineIntel"::equals).orElse(false)
        && cpuInfo("cpu family") == 6
        && XEON_PHI_MODELS.contains(cpuInfo("model"))
        && 2 * machine.nodes().stream().filter(NumaNode::memoryOnly).count()
            == machine.nodes().size();
  }

  private int cpuInfo(String name) {
    return files.field("/proc/cpuinfo", name, Integer::valueOf).orElse(-1);
  }

  private NumaNode nearestCpus(NumaNode memory) {
    return machine.nodes().stream()
        .filter(node -> !node.memoryOnly())
        .min(Comparator.comparingInt(node -> node.distanceTo(memory)))
        .orElseThrow();
  }

  private void checkListed(int id) {
    NumaNode node =
        machine.nodes().stream()
            .filter(any -> any.id() == id)
            .findAny()
            .orElseThrow(() -> refusal(id, "this machine does not have"));
    if (!node.memoryOnly()) {
      throw refusal(id, "has CPUs and so is DRAM");
    }
    if (timesDram(node).filter(ratio -> ratio < 1).isPresent()) {
      throw refusal(id, "the firmware says is slower than DRAM");
    }
  }

  private IllegalArgumentException refusal(int id, String reason) {
    return new IllegalArgumentException(
        "tsp.hbm.nodes lists node %d, which %s. The nodes without CPUs are %s."
            .formatted(
                id,
                reason,
                machine.nodes().stream().filter(NumaNode::memoryOnly).map(NumaNode::id).toList()));
  }
}
