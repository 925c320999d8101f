package io.flinktsp.internal.window.kpa;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Takes ordinary memory from the C heap, up to a budget, whatever the impact. */
public final class PlainAllocator implements Allocator {
  private final long budgetBytes;

  // Guarded by this.
  private final Set<Block> live = Collections.newSetFromMap(new IdentityHashMap<>());
  private long usedBytes;
  private boolean closed;

  public PlainAllocator(long budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  @Override
  public synchronized Block allocate(long bytes, Impact impact) {
    if (bytes <= 0) {
      throw new IllegalArgumentException("A block cannot have " + bytes + " bytes");
    }
    if (closed) {
      throw new IllegalStateException("The allocator is closed");
    }
    if (bytes > budgetBytes - usedBytes) {
      throw new BudgetSpentException(bytes, usedBytes, budgetBytes);
    }
    Block block = new Plain(OffHeap.allocate(bytes), bytes);
    live.add(block);
    usedBytes += bytes;
    return block;
  }

  @Override
  public synchronized void free(Block block) {
    if (live.remove(block)) {
      usedBytes -= block.bytes();
      OffHeap.free(block.address());
    } else if (!closed) {
      throw new IllegalStateException("The block is already free, or is another allocator's");
    }
  }

  @Override
  public void reportTraffic(Block block, long bytes) {
    // With one kind of memory there is no demand to balance.
  }

  @Override
  public synchronized long usedBytes() {
    return usedBytes;
  }

  @Override
  public long budgetBytes() {
    return budgetBytes;
  }

  @Override
  public synchronized void close() {
    closed = true;
    live.forEach(block -> OffHeap.free(block.address()));
    live.clear();
    usedBytes = 0;
  }

  private record Plain(long address, long bytes) implements Block {}
}
