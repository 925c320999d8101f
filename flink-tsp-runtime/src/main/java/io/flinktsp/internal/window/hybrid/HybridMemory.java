package io.flinktsp.internal.window.hybrid;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.numa.Affinity;
import io.flinktsp.internal.numa.LinuxAffinity;
import io.flinktsp.internal.numa.LinuxPages;
import io.flinktsp.internal.numa.Machine;
import io.flinktsp.internal.numa.Pages;
import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.PlainAllocator;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One subtask's native memory, under one budget. Without HBM, or where pages cannot be bound, it is
 * ordinary memory from the C heap. Any thread may use it.
 */
public final class HybridMemory implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HybridMemory.class);

  private final Allocator arrays;
  private final Allocator records;
  private final List<HbmNode> nodes;

  private HybridMemory(Allocator arrays, Allocator records, List<HbmNode> nodes) {
    this.arrays = arrays;
    this.records = records;
    this.nodes = nodes;
  }

  /** Throws an {@link IllegalArgumentException} if the settings list a node that is no HBM. */
  public static HybridMemory open(Settings.Hbm settings, long budgetBytes) {
    return open(Local.SITES, settings, budgetBytes, LinuxPages::new, LinuxAffinity::new);
  }

  static HybridMemory open(
      Sites all,
      Settings.Hbm settings,
      long budgetBytes,
      Loader<Pages> pages,
      Loader<Affinity> affinity) {
    Map<Integer, Site> sites = all.byNode(settings);
    if (!sites.isEmpty()) {
      try {
        Affinity caller = affinity.load();
        IntSupplier callersNode = () -> all.machine().nodeOf(caller.currentCpu()).id();
        SlabAllocator slabs = new SlabAllocator(sites, callersNode, pages.load(), budgetBytes);
        List<HbmNode> nodes =
            sites.values().stream().flatMap(site -> site.hbm().stream()).distinct().toList();
        return new HybridMemory(slabs, new DramView(slabs), nodes);
      } catch (IOException e) {
        LOG.warn("Using ordinary memory instead of HBM: {}", e.getMessage());
      }
    }
    Allocator plain = new PlainAllocator(budgetBytes);
    return new HybridMemory(plain, plain, List.of());
  }

  /** Returns the allocator for key pointer arrays, which are read in order and gain from HBM. */
  public Allocator arrays() {
    return arrays;
  }

  /** Returns the allocator for records, which are read at random and stay on DRAM. */
  public Allocator records() {
    return records;
  }

  /** Returns figures for metrics, with the same names on every machine. */
  public Map<String, Supplier<Number>> gauges() {
    SlabAllocator slabs = arrays instanceof SlabAllocator hybrid ? hybrid : null;
    return Map.of(
        "hbmBytes", () -> slabs == null ? 0 : slabs.hbmBytes(),
        "dramBytes", () -> slabs == null ? arrays.usedBytes() : slabs.dramBytes(),
        "spilledBytes", () -> slabs == null ? 0 : slabs.spilledBytes(),
        "knobHigh", () -> least(node -> node.share(Impact.HIGH)),
        "knobLow", () -> least(node -> node.share(Impact.LOW)),
        "hbmCapacityUse", () -> most(HbmNode::capacityUse),
        "dramBandwidthUse", () -> most(HbmNode::bandwidthUse));
  }

  /** Frees all blocks of both allocators. */
  @Override
  public void close() {
    arrays.close();
  }

  private double least(ToDoubleFunction<HbmNode> figure) {
    return nodes.stream().mapToDouble(figure).min().orElse(0);
  }

  private double most(ToDoubleFunction<HbmNode> figure) {
    return nodes.stream().mapToDouble(figure).max().orElse(0);
  }

  /** Is called only where there is HBM, so that no other machine loads JNA. */
  @FunctionalInterface
  interface Loader<T> {
    T load() throws IOException;
  }

  private static final class Local {
    static final Sites SITES = new Sites(Machine.local(), System::nanoTime);
  }
}
