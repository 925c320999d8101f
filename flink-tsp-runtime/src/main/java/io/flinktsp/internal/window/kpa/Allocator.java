package io.flinktsp.internal.window.kpa;

/**
 * Where KPAs and record bundles take their memory from. Any thread may call any method, and none
 * waits for memory to come free.
 */
public interface Allocator extends AutoCloseable {
  /**
   * Returns a block of at least so many bytes, which must be more than none.
   *
   * @throws BudgetSpentException if the block does not fit in the budget
   */
  Block allocate(long bytes, Impact impact);

  /** Takes a block back. Does nothing once the allocator is closed. */
  void free(Block block);

  /** Hears that so many bytes of a block were read or written, once for each pass over it. */
  void reportTraffic(Block block, long bytes);

  /** Returns how much of the budget the blocks that are not yet freed take. */
  long usedBytes();

  long budgetBytes();

  /** Frees all blocks. Nobody may touch one afterwards. */
  @Override
  void close();
}
