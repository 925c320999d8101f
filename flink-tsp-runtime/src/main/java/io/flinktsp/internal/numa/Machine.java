package io.flinktsp.internal.numa;

import io.flinktsp.internal.numa.NumaNode.Cpu;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The nodes of a machine, within the process's cpuset and CPU quota. Where the system does not say,
 * or says something that cannot be, the machine has one node.
 */
public final class Machine {
  private static final Logger LOG = LoggerFactory.getLogger(Machine.class);
  private static final String ONLINE_NODES = "/sys/devices/system/node/online";

  private final SystemFiles files;
  private final List<NumaNode> nodes;
  private final int cores;

  public Machine(SystemFiles files) {
    this.files = files;
    BitSet cpus = allowedCpus();
    nodes = readNodes(cpus).orElseGet(() -> List.of(onlyNode(cpus)));
    int usable = nodes.stream().mapToInt(node -> node.cpus().size()).sum();
    cores = Math.min(usable, CpuQuota.cores(files).orElse(usable));
  }

  /** Returns this machine, as it was at the first call. */
  public static Machine local() {
    return Local.MACHINE;
  }

  public SystemFiles files() {
    return files;
  }

  /** Returns all nodes by ascending id, also those that the process may not use. */
  public List<NumaNode> nodes() {
    return nodes;
  }

  /** Returns the nodes that the process may run on. There is at least one. */
  public List<NumaNode> cpuNodes() {
    return nodes.stream().filter(node -> !node.cpus().isEmpty()).toList();
  }

  /** Returns the node of a CPU, or some node that the process may run on if the CPU is unknown. */
  public NumaNode nodeOf(int cpu) {
    for (NumaNode node : nodes) {
      for (Cpu own : node.cpus()) {
        if (own.id() == cpu) {
          return node;
        }
      }
    }
    return cpuNodes().get(0);
  }

  /** Returns how many threads the process can keep busy. */
  public int cores() {
    return cores;
  }

  private BitSet allowedCpus() {
    BitSet cpus = allowed("Cpus_allowed_list").orElseGet(BitSet::new);
    // The mask may name CPUs that are only possible.
    Optional<BitSet> online = files.ids("/sys/devices/system/cpu/online");
    if (online.isPresent() && online.get().intersects(cpus)) {
      cpus.and(online.get());
    } else if (cpus.isEmpty()) {
      online.ifPresent(cpus::or);
    }
    if (cpus.isEmpty()) {
      cpus.set(0, Runtime.getRuntime().availableProcessors());
    }
    return cpus;
  }

  private Optional<BitSet> allowed(String field) {
    return files.field("/proc/self/status", field, IdList::parse);
  }

  private Optional<List<NumaNode>> readNodes(BitSet allowedCpus) {
    Optional<BitSet> online = files.ids(ONLINE_NODES);
    if (online.isEmpty()) {
      return files.lines(ONLINE_NODES).isEmpty() ? Optional.empty() : distrust(ONLINE_NODES);
    }
    int[] ids = online.get().stream().toArray();
    BitSet allowedMemory = allowed("Mems_allowed_list").orElse(online.get());
    BitSet seen = new BitSet();
    List<NumaNode> found = new ArrayList<>();
    for (int id : ids) {
      String cpuList = NumaNode.fileOf(id, "cpulist");
      BitSet cpus = files.ids(cpuList).orElse(null);
      if (cpus == null || cpus.intersects(seen)) {
        return distrust(cpuList);
      }
      seen.or(cpus);
      found.add(
          new NumaNode(
              id,
              socketOf(id, cpus),
              describe(cpus, allowedCpus),
              cpus.isEmpty(),
              allowedMemory.get(id),
              distancesOf(id, ids)));
    }
    return allowedCpus.intersects(seen) ? Optional.of(List.copyOf(found)) : distrust(ONLINE_NODES);
  }

  private NumaNode onlyNode(BitSet cpus) {
    return new NumaNode(0, 0, describe(cpus, cpus), false, true, Map.of());
  }

  /** A node whose package is unknown gets a socket of its own. */
  private int socketOf(int node, BitSet cpus) {
    return files
        .read(cpuFile(cpus.nextSetBit(0), "physical_package_id"), Integer::parseInt)
        .filter(socket -> socket >= 0)
        .orElse(-1 - node);
  }

  private List<Cpu> describe(BitSet cpus, BitSet allowed) {
    return cpus.stream()
        .filter(allowed::get)
        .mapToObj(
            cpu -> {
              BitSet siblings =
                  files.ids(cpuFile(cpu, "thread_siblings_list")).orElseGet(BitSet::new);
              siblings.and(allowed);
              return new Cpu(cpu, siblings.get(0, cpu).cardinality());
            })
        .toList();
  }

  /** The file has a column for each node that is online, whose ids may have gaps. */
  private Map<Integer, Integer> distancesOf(int node, int[] online) {
    List<Integer> row =
        files
            .read(
                NumaNode.fileOf(node, "distance"),
                text -> Arrays.stream(text.split("\\s+", -1)).map(Integer::valueOf).toList())
            .orElse(List.of());
    return row.size() != online.length
        ? Map.of()
        : IntStream.range(0, online.length)
            .boxed()
            .collect(Collectors.toUnmodifiableMap(column -> online[column], row::get));
  }

  private static String cpuFile(int cpu, String name) {
    return "/sys/devices/system/cpu/cpu" + cpu + "/topology/" + name;
  }

  private static Optional<List<NumaNode>> distrust(String file) {
    LOG.warn("Taking the machine for one NUMA node, since {} is missing or makes no sense", file);
    return Optional.empty();
  }

  private static final class Local {
    static final Machine MACHINE = new Machine(new SystemFiles(Path.of("/")));
  }
}
