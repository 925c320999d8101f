package io.flinktsp.internal.store;

import io.flinktsp.internal.key.KeyGroups;
import java.util.BitSet;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/**
 * An ordered table whose partitions may outgrow the heap. A slot holds the root of a partition and
 * the pages that have changed. Half of the memory is for those, and half for a cache of clean
 * pages.
 */
final class PagedTable extends CachedTable {
  /** What a row of the cache's capacity is worth. */
  private static final long BYTES_PER_ROW = 256;

  private final PagedState state;
  private final long halfBudget;

  static PagedTable of(
      RowState<byte[]> roots,
      RowState<byte[]> pages,
      KeyGroups groups,
      TypeSerializer<Object> values,
      int capacity) {
    long halfBudget = capacity * BYTES_PER_ROW / 2;
    return new PagedTable(
        new PagedState(roots, pages, groups, values, capacity, halfBudget), capacity, halfBudget);
  }

  private PagedTable(PagedState state, int capacity, long halfBudget) {
    super(SlotContent.PARTITIONS, state, capacity);
    this.state = state;
    this.halfBudget = halfBudget;
  }

  @Override
  BTree newPartition(int slot) {
    return state.newTree(rows().key(slot));
  }

  /** Once all is written a tree holds only its root, so those in use can stay while they fit. */
  @Override
  void shrink() throws Exception {
    if (state.pinnedBytes() <= halfBudget && rows().size() <= capacity()) {
      return;
    }
    save();
    BitSet kept = new BitSet();
    long keptBytes = 0;
    int room = capacity() / 2;
    for (int slot = 0; slot < rows().size(); slot++) {
      long weight = value(slot) instanceof BTree tree ? tree.root.weight() : 0;
      if (takeUsed(slot) && room > 0 && keptBytes + weight <= halfBudget / 2) {
        kept.set(slot);
        keptBytes += weight;
        room--;
      }
    }
    retain(kept::get);
    state.setPinnedBytes(keptBytes);
  }
}
