package io.flinktsp.internal.numa;

import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * One NUMA node.
 *
 * @param socket the processor package of its CPUs, which it may share with other nodes
 * @param cpus those of its CPUs that the process may run on
 * @param memoryOnly whether it has no CPU at all, as HBM, CXL and persistent memory
 * @param memoryAllowed whether the process may have pages on it
 * @param distances the firmware's distance to each node by id, where 10 is its own
 */
public record NumaNode(
    int id,
    int socket,
    List<Cpu> cpus,
    boolean memoryOnly,
    boolean memoryAllowed,
    Map<Integer, Integer> distances) {
  private static final int LOCAL = 10;
  private static final int REMOTE = 20;

  public int distanceTo(NumaNode other) {
    return distances.getOrDefault(other.id, other.id == id ? LOCAL : REMOTE);
  }

  /** Returns the order of nodes as seen from here: this one, its socket, then by distance. */
  public Comparator<NumaNode> nearestFirst() {
    return Comparator.<NumaNode, Boolean>comparing(other -> other.id != id)
        .thenComparing(other -> other.socket != socket)
        .thenComparingInt(this::distanceTo);
  }

  /** Returns the path of one of its files, such as {@code meminfo}. */
  public String file(String name) {
    return fileOf(id, name);
  }

  static String fileOf(int id, String name) {
    return "/sys/devices/system/node/node" + id + "/" + name;
  }

  /**
   * One hardware thread.
   *
   * @param sibling how many threads of the same core come before it, of those the process may use
   */
  public record Cpu(int id, int sibling) {}
}
