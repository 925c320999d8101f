package io.flinktsp.internal.window.hybrid;

import static io.flinktsp.internal.window.hybrid.Mapping.CHUNK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.numa.Affinity;
import io.flinktsp.internal.numa.FakeSystem;
import io.flinktsp.internal.numa.Pages;
import io.flinktsp.internal.window.kpa.Block;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * A machine of two sockets (nodes 0 and 1, one CPU each), their HBM (2 and 3) and a slow node (4).
 * It keeps books on made-up addresses, and shows them in {@code meminfo}.
 */
final class FakeKernel implements Pages, Affinity {
  /** What is left of an HBM node beside the margin for the kernel. */
  static final int HBM_MEBIBYTES = 100;

  private static final long TOTAL_KILOBYTES = (HBM_MEBIBYTES + 24) << 10;

  final Sites sites;
  int cpu;
  long nanos;
  int refusedNode = -1;

  private final FakeSystem system;
  private final NavigableMap<Long, Range> mapped = new TreeMap<>();
  private final Set<Long> populated = new HashSet<>();
  private long takenByOthersKilobytes;
  private long nextAddress = 4096;

  FakeKernel(Path root) {
    system =
        new FakeSystem(root)
            .nodes("0", "1", "", "", "")
            .node(0, "distance", "10 21 13 23 14")
            .node(1, "distance", "21 10 23 13 24");
    int[] mebibytesPerSecond = {1000, 1000, 4000, 4000, 100};
    for (int node = 0; node < mebibytesPerSecond.length; node++) {
      system.node(node, "access1/initiators/read_bandwidth", "" + mebibytesPerSecond[node]);
    }
    showBooks();
    sites = new Sites(system.machine(), () -> nanos);
  }

  HybridMemory open(Settings.Hbm settings, long budgetBytes) {
    return HybridMemory.open(sites, settings, budgetBytes, () -> this, () -> this);
  }

  synchronized void othersTake(long mebibytes) {
    takenByOthersKilobytes = mebibytes << 10;
    showBooks();
  }

  /** Also checks that the whole block is mapped, and on HBM that it is populated. */
  synchronized int nodeOf(Block block) {
    long end = block.address() + block.bytes();
    Range range = rangeOf(block.address(), block.bytes());
    for (long at = block.address() / CHUNK_BYTES * CHUNK_BYTES; at < end; at += CHUNK_BYTES) {
      assertThat(range.node < 2 || populated.contains(at)).as("populated").isTrue();
    }
    return range.node;
  }

  synchronized long populatedMebibytes() {
    return 2L * populated.size();
  }

  synchronized int mappings() {
    return mapped.size();
  }

  @Override
  public int pageBytes() {
    return 4096;
  }

  @Override
  public synchronized long map(long bytes) {
    long address = nextAddress;
    nextAddress += bytes + pageBytes();
    mapped.put(address, new Range(address + bytes, -1));
    return address;
  }

  @Override
  public synchronized void bind(long address, long bytes, int node) throws IOException {
    if (node == refusedNode) {
      throw new IOException("mbind was refused");
    }
    mapped.put(address, new Range(address + bytes, node));
  }

  @Override
  public synchronized void populate(long address, long bytes) {
    rangeOf(address, bytes);
    assertThat(populated.add(address)).as("a chunk in use must not be wiped").isTrue();
    showBooks();
  }

  @Override
  public synchronized void discard(long address, long bytes) {
    rangeOf(address, bytes);
    if (populated.removeIf(chunk -> chunk >= address && chunk < address + bytes)) {
      showBooks();
    }
  }

  @Override
  public synchronized void unmap(long address, long bytes) {
    discard(address, bytes);
    assertThat(mapped.remove(address).end).isEqualTo(address + bytes);
  }

  @Override
  public int currentCpu() {
    return cpu;
  }

  @Override
  public void pin(BitSet cpus) {
    throw new AssertionError("An allocator must not pin its caller");
  }

  private Range rangeOf(long address, long bytes) {
    Range range = mapped.floorEntry(address).getValue();
    assertThat(address + bytes).isLessThanOrEqualTo(range.end);
    return range;
  }

  private void showBooks() {
    for (int node : List.of(2, 3)) {
      long chunks =
          populated.stream().filter(at -> mapped.floorEntry(at).getValue().node == node).count();
      long free = TOTAL_KILOBYTES - takenByOthersKilobytes - chunks * (CHUNK_BYTES >> 10);
      system.node(
          node,
          "meminfo",
          "Node %d MemTotal: %d kB\nNode %d MemFree: %d kB"
              .formatted(node, TOTAL_KILOBYTES, node, free));
    }
  }

  private record Range(long end, int node) {}
}
