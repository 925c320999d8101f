package io.flinktsp.internal.coprocessor;

import io.flinktsp.api.TspOptions.Pinning;
import io.flinktsp.internal.numa.Affinity;
import io.flinktsp.internal.numa.Machine;
import io.flinktsp.internal.numa.NumaNode;
import io.flinktsp.internal.numa.NumaNode.Cpu;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each worker but 0 a place on the machine, and pins helpers there.
 *
 * <p>Workers fill the cores of the node on which the pool was made, then those of the nearest node
 * and so on, and only then second hardware threads. A worker's place does not depend on how many
 * workers there are. The first place is left free for worker 0, whose thread is not ours to pin.
 */
final class CpuLayout {
  private static final Logger LOG = LoggerFactory.getLogger(CpuLayout.class);
  private static final NumaNode ANYWHERE = new NumaNode(-1, 0, List.of(), false, true, Map.of());

  private final Machine machine;
  private final boolean toCores;
  private final @Nullable Affinity affinity;
  private final List<Place> places;
  private final AtomicBoolean pinned;

  CpuLayout(Machine machine, Pinning pinning, AffinityLoader loader) {
    this.machine = machine;
    toCores = pinning == Pinning.CORE;
    boolean wanted = toCores || (pinning == Pinning.AUTO && machine.cpuNodes().size() > 1);
    affinity = wanted ? load(loader) : null;
    pinned = new AtomicBoolean(affinity != null);
    places =
        affinity == null
            ? List.of(new Place(ANYWHERE, new Cpu(0, 0)))
            : placesAround(machine.nodeOf(affinity.currentCpu()));
  }

  /** Returns the node of the helpers that may act as a worker. It never changes. */
  NumaNode nodeOf(int worker) {
    return placeOf(worker).node;
  }

  /** Returns where the calling thread is just now, or null if helpers may be anywhere. */
  @Nullable NumaNode nodeOfCaller() {
    return affinity != null && pinned.get() ? machine.nodeOf(affinity.currentCpu()) : null;
  }

  /** Returns the node of all workers while {@link #nodeOfCaller} is null. */
  static NumaNode anywhere() {
    return ANYWHERE;
  }

  /** Moves the calling helper to the place of its worker. */
  void pin(int worker) {
    if (affinity == null || !pinned.get()) {
      return;
    }
    Place place = placeOf(worker);
    BitSet cpus = new BitSet();
    (toCores ? List.of(place.cpu) : place.node.cpus()).forEach(cpu -> cpus.set(cpu.id()));
    try {
      affinity.pin(cpus);
    } catch (IOException e) {
      if (pinned.getAndSet(false)) {
        warn(e);
      }
    }
  }

  private Place placeOf(int worker) {
    return places.get(worker % places.size());
  }

  private List<Place> placesAround(NumaNode first) {
    return machine.cpuNodes().stream()
        .sorted(first.nearestFirst())
        .flatMap(node -> node.cpus().stream().map(cpu -> new Place(node, cpu)))
        .sorted(Comparator.comparingInt(place -> place.cpu.sibling()))
        .toList();
  }

  private static @Nullable Affinity load(AffinityLoader loader) {
    try {
      return loader.load();
    } catch (IOException e) {
      warn(e);
      return null;
    }
  }

  private static void warn(IOException cause) {
    LOG.warn("Workers run unpinned: {}", cause.getMessage());
  }

  /** Is called only if there is something to pin, so that no other machine loads JNA. */
  @FunctionalInterface
  interface AffinityLoader {
    Affinity load() throws IOException;
  }

  private record Place(NumaNode node, Cpu cpu) {}
}
