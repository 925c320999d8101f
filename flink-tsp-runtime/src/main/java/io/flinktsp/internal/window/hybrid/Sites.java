package io.flinktsp.internal.window.hybrid;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.numa.Machine;
import io.flinktsp.internal.numa.NumaNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Finds the {@link Site} of each node of a machine, and keeps the state that allocators share. */
final class Sites {
  /** That of Xeon Phi's DRAM, which is the one machine known to have HBM and give no figure. */
  private static final long ASSUMED_DRAM_BYTES_PER_SECOND = 80L << 30;

  private final Machine machine;
  private final LongSupplier nanoClock;
  private final Map<List<Object>, HbmNode> shared = new ConcurrentHashMap<>();

  Sites(Machine machine, LongSupplier nanoClock) {
    this.machine = machine;
    this.nanoClock = nanoClock;
  }

  Machine machine() {
    return machine;
  }

  /** Returns the site of each node that the process may run on, or none if there is no HBM. */
  Map<Integer, Site> byNode(Settings.Hbm settings) {
    HbmFinder finder = new HbmFinder(machine);
    List<NumaNode> found = finder.find(settings.nodes());
    Map<Integer, Site> sites = new HashMap<>();
    for (NumaNode cpus : machine.cpuNodes()) {
      Optional<NumaNode> dram =
          machine.nodes().stream()
              .filter(node -> node.memoryAllowed() && !node.memoryOnly())
              .min(cpus.nearestFirst());
      if (dram.isEmpty()) {
        return Map.of();
      }
      long bandwidth =
          Optional.ofNullable(settings.dramBytesPerSecond())
              .or(() -> finder.bandwidthOf(dram.get()))
              .orElse(ASSUMED_DRAM_BYTES_PER_SECOND);
      List<HbmNode> local =
          found.stream()
              .filter(node -> finder.isLocal(node, cpus))
              .map(node -> share(node, settings, bandwidth))
              .filter(node -> node.capacityBytes() >= Mapping.CHUNK_BYTES)
              .toList();
      sites.put(cpus.id(), new Site(dram.get().id(), local));
    }
    return sites.values().stream().allMatch(site -> site.hbm().isEmpty()) ? Map.of() : sites;
  }

  private HbmNode share(NumaNode node, Settings.Hbm settings, long dramBytesPerSecond) {
    return shared.computeIfAbsent(
        List.of(node.id(), settings.limitOrAll(), settings.urgentReserve(), dramBytesPerSecond),
        unused ->
            new HbmNode(
                node.id(),
                measure(node, "MemTotal"),
                () -> measure(node, "MemFree"),
                settings,
                dramBytesPerSecond,
                nanoClock));
  }

  /** A figure that cannot be read is 0, which keeps all blocks off the node. */
  private long measure(NumaNode node, String figure) {
    return machine
        .files()
        .field(
            node.file("meminfo"),
            "Node " + node.id() + " " + figure,
            text -> Long.parseLong(text.replace("kB", "").strip()) * 1024)
        .orElse(0L);
  }
}
