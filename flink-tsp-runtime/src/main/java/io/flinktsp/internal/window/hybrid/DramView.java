package io.flinktsp.internal.window.hybrid;

import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.Block;
import io.flinktsp.internal.window.kpa.Impact;

/** A {@link SlabAllocator} whose new blocks all go to DRAM. */
final class DramView implements Allocator {
  private final SlabAllocator allocator;

  DramView(SlabAllocator allocator) {
    this.allocator = allocator;
  }

  @Override
  public Block allocate(long bytes, Impact impact) {
    return allocator.allocateOnDram(bytes);
  }

  @Override
  public void free(Block block) {
    allocator.free(block);
  }

  @Override
  public void reportTraffic(Block block, long bytes) {
    allocator.reportTraffic(block, bytes);
  }

  @Override
  public long usedBytes() {
    return allocator.usedBytes();
  }

  @Override
  public long budgetBytes() {
    return allocator.budgetBytes();
  }

  @Override
  public void close() {
    allocator.close();
  }
}
