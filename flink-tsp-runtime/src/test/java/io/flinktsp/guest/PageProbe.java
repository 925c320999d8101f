package io.flinktsp.guest;

import static io.flinktsp.guest.Probe.report;

import com.sun.jna.Pointer;
import io.flinktsp.internal.window.hybrid.HybridMemory;
import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.Block;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.Kpa;
import io.flinktsp.internal.window.kpa.KpaSorter;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reports the nodes of allocated pages, from the kernel's {@code numa_maps}. */
final class PageProbe {
  static final int OVERFILL_MEBIBYTES = 280;

  private static final int MIB = 1 << 20;
  private static final int PAGE_BYTES = 4096;
  private static final Pattern PAGES_ON_NODE = Pattern.compile(" N(\\d+)=(\\d+)");
  private static final Pattern FREE = Pattern.compile("MemFree: +(\\d+) kB");

  private PageProbe() {}

  static void onTheWholeMachine() throws IOException {
    for (int cpu : List.of(0, 3)) {
      report("array from CPU " + cpu, nodesOfBlock(cpu, HybridMemory::arrays));
      report("records from CPU " + cpu, nodesOfBlock(cpu, HybridMemory::records));
    }
    sort();
    overfill();
  }

  static void confined() throws IOException {
    for (int cpu : List.of(1, 2)) {
      report("confined array from CPU " + cpu, nodesOfBlock(cpu, HybridMemory::arrays));
    }
  }

  /** A thread of the other socket writes first, so that first touch cannot explain the result. */
  private static Set<Integer> nodesOfBlock(int cpu, Function<HybridMemory, Allocator> kind)
      throws IOException {
    Probe.moveTo(cpu);
    try (HybridMemory memory = open()) {
      Block block = kind.apply(memory).allocate(MIB, Impact.HIGH);
      Probe.moveTo(3 - cpu);
      touch(block);
      return boundPagesByNode().keySet();
    }
  }

  private static void sort() throws IOException {
    Probe.moveTo(2);
    try (HybridMemory memory = open();
        KpaSorter sorter = new KpaSorter(memory.arrays());
        Kpa kpa = new Kpa(memory.arrays(), Impact.URGENT)) {
      int size = 2000;
      kpa.reserve(size);
      for (int n = 0; n < size; n++) {
        kpa.add(n * 7 % size, n);
      }
      sorter.sort(kpa);
      if (IntStream.range(0, size).allMatch(n -> kpa.key(n) == n)) {
        report("sorted on", boundPagesByNode().keySet());
      }
    }
  }

  private static void overfill() throws IOException {
    Probe.moveTo(0);
    HybridMemory memory = open();
    for (int taken = 0; taken < OVERFILL_MEBIBYTES; taken += 4) {
      touch(memory.arrays().allocate(4 * MIB, Impact.URGENT));
    }
    Map<Integer, Long> pages = boundPagesByNode();
    report("nodes when full", pages.keySet());
    report("MiB on HBM", pages.getOrDefault(2, 0L) * PAGE_BYTES / MIB);
    report("MiB left on HBM", freeKibibytesOn(2) / 1024);
    report("MiB on DRAM", pages.getOrDefault(0, 0L) * PAGE_BYTES / MIB);
    report("MiB on HBM by the gauge", memory.gauges().get("hbmBytes").get().longValue() / MIB);
    report("MiB spilled by the gauge", memory.gauges().get("spilledBytes").get().longValue() / MIB);

    memory.close();
    try {
      report("nodes after close", boundPagesByNode().keySet());
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  private static HybridMemory open() {
    return HybridMemory.open(Probe.settings(Map.of()).hbm(), 512 * MIB);
  }

  private static void touch(Block block) {
    Pointer start = new Pointer(block.address());
    for (long offset = 0; offset < block.bytes(); offset += PAGE_BYTES) {
      start.setByte(offset, (byte) 1);
    }
  }

  private static long freeKibibytesOn(int node) throws IOException {
    String info = Files.readString(Path.of("/sys/devices/system/node/node" + node + "/meminfo"));
    return Long.parseLong(FREE.matcher(info).results().findFirst().orElseThrow().group(1));
  }

  /** Counts the pages that really are on each node, in all ranges that anyone has bound. */
  private static Map<Integer, Long> boundPagesByNode() throws IOException {
    Map<Integer, Long> pages = new TreeMap<>();
    for (String range : Files.readAllLines(Path.of("/proc/self/numa_maps"))) {
      Matcher count = PAGES_ON_NODE.matcher(range);
      while (range.contains(" prefer:") && count.find()) {
        pages.merge(Integer.valueOf(count.group(1)), Long.valueOf(count.group(2)), Long::sum);
      }
    }
    return pages;
  }
}
