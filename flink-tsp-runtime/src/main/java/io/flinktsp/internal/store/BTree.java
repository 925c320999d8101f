package io.flinktsp.internal.store;

import io.flinktsp.internal.key.KeyRange;
import org.jspecify.annotations.Nullable;

/**
 * A partition's rows in a B+tree. A write copies the pages on its path, and shares all others with
 * the tree before it.
 *
 * <p>A page is split when it is too large and dropped when it is empty, but never merged. The
 * height is still logarithmic, in the number of insertions.
 */
public final class BTree implements OrderedRows {
  final Page root;
  final PageSource source;

  /**
   * The pages that the state has, and that the tree has dropped since it was last written there.
   */
  @Nullable Dropped dropped;

  /** A list that shares its tail with those of earlier trees. */
  record Dropped(long number, @Nullable Dropped next) {}

  BTree(Page root, PageSource source, @Nullable Dropped dropped) {
    this.root = root;
    this.source = source;
    this.dropped = dropped;
  }

  /** Returns a tree with no rows, which is never stored in pages. */
  public static BTree onHeap() {
    return new BTree(Leaf.empty(), PageSource.HEAP, null);
  }

  /** Tells whether neither this tree nor the state has anything of the partition. */
  boolean isVoid() {
    return root.size() == 0 && dropped == null;
  }

  @Override
  public @Nullable Object get(byte[] key) {
    Page page = root;
    while (page instanceof Branch branch) {
      page = branch.child(branch.indexOf(key), source);
    }
    Object held = ((Leaf) page).get(key);
    return held == null ? null : source.valueOf(held);
  }

  @Override
  public BTree with(byte[] key, @Nullable Object value, int bytes) {
    Edit edit = new Edit(key, value, bytes);
    Page top = edit.applyTo(root);
    if (source.isTooLarge(top)) {
      top = Branch.above(top).withHalvesOf(0, top);
    }
    while (top instanceof Branch branch && branch.size() <= 1) {
      top = branch.size() == 0 ? Leaf.empty() : edit.promote(branch.child(0, source));
    }
    source.notePinned(64L + key.length + 2L * bytes);
    return new BTree(top, source, edit.nowDropped);
  }

  @Override
  public RowCursor cursor(KeyRange range, boolean descending) {
    return new TreeCursor(this, range, descending);
  }

  private final class Edit {
    private final byte[] key;
    private final @Nullable Object value;
    private final int bytes;
    @Nullable Dropped nowDropped = dropped;

    Edit(byte[] key, @Nullable Object value, int bytes) {
      this.key = key;
      this.value = value;
      this.bytes = bytes;
    }

    /** The page that this returns may be empty, or too large. */
    Page applyTo(Page page) {
      if (!(page instanceof Branch branch)) {
        return ((Leaf) page).with(key, value, bytes);
      }
      int at = branch.indexOf(key);
      Page before = branch.child(at, source);
      Page after = applyTo(before);
      if (after == before) {
        return branch;
      }
      if (after.size() == 0) {
        drop(after);
        return branch.without(at);
      }
      if (branch.children[at] == null) {
        source.notePinned(after.weight());
      }
      return source.isTooLarge(after)
          ? branch.withHalvesOf(at, after)
          : branch.withChild(at, after);
    }

    /**
     * The root is stored under the partition's own key, so a page that becomes it has no number.
     */
    Page promote(Page page) {
      drop(page);
      return page.part(0, page.size(), Page.UNNUMBERED);
    }

    private void drop(Page page) {
      if (page.number != Page.UNNUMBERED) {
        nowDropped = new Dropped(page.number, nowDropped);
      }
    }
  }
}
