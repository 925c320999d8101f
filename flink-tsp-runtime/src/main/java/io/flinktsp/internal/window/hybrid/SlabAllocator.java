package io.flinktsp.internal.window.hybrid;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.numa.Pages;
import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.Block;
import io.flinktsp.internal.window.kpa.BudgetSpentException;
import io.flinktsp.internal.window.kpa.Impact;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Places each block on the calling thread's HBM if the knob, the reserve and the room allow, and on
 * its DRAM otherwise. A block never moves.
 */
final class SlabAllocator implements Allocator {
  private final Map<Integer, Site> sites;
  private final IntSupplier callersNode;
  private final int pageBytes;
  private final long budgetBytes;

  // Guarded by this, which is taken before the lock of any HbmNode.
  private final Map<Integer, Slabs> slabsOfNode = new HashMap<>();
  private long usedBytes;
  private long hbmBytes;
  private long spilledBytes;
  private volatile boolean closed;

  /** Binds all its address space now, so that a refusal shows here and not in mid-stream. */
  SlabAllocator(Map<Integer, Site> sites, IntSupplier callersNode, Pages pages, long budgetBytes)
      throws IOException {
    this.sites = sites;
    this.callersNode = callersNode;
    this.pageBytes = pages.pageBytes();
    this.budgetBytes = budgetBytes;
    try {
      for (Site site : sites.values()) {
        addArena(pages, site.dram(), null);
        for (HbmNode hbm : site.hbm()) {
          addArena(pages, hbm.id(), hbm);
        }
      }
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  @Override
  public Block allocate(long bytes, Impact impact) {
    return place(bytes, impact);
  }

  /** Allocates on DRAM whatever the impact. */
  Block allocateOnDram(long bytes) {
    return place(bytes, null);
  }

  @Override
  public synchronized void free(Block block) {
    if (closed) {
      return;
    }
    if (!(block instanceof Placed placed) || placed.owner() != this || placed.freed) {
      throw new IllegalStateException("The block is already free, or is another allocator's");
    }
    placed.freed = true;
    usedBytes -= placed.size;
    hbmBytes -= placed.onHbm() ? placed.size : 0;
    slabsOn(placed.node).give(placed.address, placed.size);
  }

  @Override
  public void reportTraffic(Block block, long bytes) {
    if (block instanceof Placed placed && !placed.onHbm()) {
      for (HbmNode hbm : placed.site.hbm()) {
        hbm.countDramTraffic(bytes);
      }
    }
  }

  @Override
  public synchronized long usedBytes() {
    return usedBytes;
  }

  @Override
  public long budgetBytes() {
    return budgetBytes;
  }

  synchronized long hbmBytes() {
    return hbmBytes;
  }

  synchronized long dramBytes() {
    return usedBytes - hbmBytes;
  }

  /** Returns how much has ever gone to DRAM though the knob was for HBM. */
  synchronized long spilledBytes() {
    return spilledBytes;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      usedBytes = 0;
      hbmBytes = 0;
      // The map stays: through it, whoever still has a block keeps its address mapped.
      slabsOfNode.values().forEach(slabs -> slabs.arena().close());
    }
  }

  private synchronized Block place(long bytes, @Nullable Impact impact) {
    long size = sizeWithinBudget(bytes);
    Site site = requireNonNull(sites.get(callersNode.getAsInt()));
    boolean spills = false;
    for (HbmNode hbm : site.hbm()) {
      if (impact != null && hbm.wants(impact)) {
        Slabs slabs = slabsOn(hbm.id());
        boolean mayTake = impact == Impact.URGENT || slabs.arena().canSpare(size);
        long address = mayTake ? slabs.take(size) : Arena.NONE;
        if (address != Arena.NONE) {
          usedBytes += size;
          hbmBytes += size;
          return new Placed(site, hbm.id(), address, size);
        }
        spills = true;
      }
    }
    long address = slabsOn(site.dram()).take(size);
    if (address == Arena.NONE) {
      // No gap is long enough. As with a spent budget, freeing blocks helps.
      throw new BudgetSpentException(size, usedBytes, budgetBytes);
    }
    usedBytes += size;
    spilledBytes += spills ? size : 0;
    return new Placed(site, site.dram(), address, size);
  }

  private long sizeWithinBudget(long bytes) {
    if (bytes <= 0) {
      throw new IllegalArgumentException("A block cannot have " + bytes + " bytes");
    }
    if (closed) {
      throw new IllegalStateException("The allocator is closed");
    }
    // Rounding overflows near the top of the range, where the request itself is the larger.
    long size = Math.max(bytes, Slabs.sizeFor(bytes, pageBytes));
    if (size > budgetBytes - usedBytes) {
      throw new BudgetSpentException(size, usedBytes, budgetBytes);
    }
    return size;
  }

  private void addArena(Pages pages, int node, @Nullable HbmNode hbm) throws IOException {
    if (!slabsOfNode.containsKey(node)) {
      slabsOfNode.put(node, new Slabs(new Arena(pages, node, hbm, budgetBytes)));
    }
  }

  private Slabs slabsOn(int node) {
    return requireNonNull(slabsOfNode.get(node));
  }

  private final class Placed implements Block {
    final Site site;
    final int node;
    final long address;
    final long size;
    boolean freed;

    Placed(Site site, int node, long address, long size) {
      this.site = site;
      this.node = node;
      this.address = address;
      this.size = size;
    }

    @Override
    public long address() {
      if (freed || closed) {
        throw new IllegalStateException("The block has been freed");
      }
      return address;
    }

    @Override
    public long bytes() {
      return size;
    }

    boolean onHbm() {
      return node != site.dram();
    }

    SlabAllocator owner() {
      return SlabAllocator.this;
    }
  }
}
