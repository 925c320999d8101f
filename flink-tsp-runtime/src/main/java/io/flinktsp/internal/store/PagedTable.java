package io.flinktsp.internal.store;

import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.RowKey;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/**
 * An ordered table whose partitions may outgrow the heap. A slot holds the root of a partition and
 * the pages that have changed. Two thirds of the memory are for those, and one for a cache of clean
 * pages.
 */
final class PagedTable extends CachedTable {
  /** What a row of the cache's capacity is worth. */
  private static final long BYTES_PER_ROW = 384;

  /** Less would be too little for the roots of one transaction. */
  private static final long LEAST_BYTES_BY_ROWS = 3 * 1024;

  private final PagedState state;
  private boolean expectsUndo;

  static PagedTable of(
      RowState<byte[]> roots,
      RowState<byte[]> pages,
      KeyGroups groups,
      TypeSerializer<Object> values,
      CacheLimits limits) {
    long third =
        Math.min(limits.bytes(), Math.max(LEAST_BYTES_BY_ROWS, limits.rows() * BYTES_PER_ROW)) / 3;
    return new PagedTable(
        new PagedState(roots, pages, groups, values, limits.rows(), third),
        new CacheLimits(limits.rows(), 2 * third, tree -> 0));
  }

  private PagedTable(PagedState state, CacheLimits limits) {
    super(SlotContent.PARTITIONS, state, limits);
    this.state = state;
  }

  @Override
  public void expectUndo(boolean expected) {
    expectsUndo = expected;
  }

  @Override
  BTree newPartition(RowKey key) {
    return state.newTree(key);
  }

  @Override
  long bytes() {
    return super.bytes() + state.pinnedBytes();
  }

  @Override
  long valueBytesOf(int slot) {
    return rows().value(slot) instanceof BTree tree ? tree.root.weight() : 0;
  }

  /** Writing a tree overwrites pages that the one before it still refers to. */
  @Override
  boolean mayWriteThrough() {
    return !expectsUndo;
  }

  /** Once all is written a tree holds only its root, so those in use can stay while they fit. */
  @Override
  void beforeEviction() throws Exception {
    writeBack(slot -> true);
    state.forgetPinnedBytes();
  }
}
