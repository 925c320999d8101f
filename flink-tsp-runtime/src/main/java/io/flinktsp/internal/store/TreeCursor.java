package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyRange;
import org.jspecify.annotations.Nullable;

/** A walk over a {@link BTree}, which reads each page only when it gets there. */
final class TreeCursor implements RowCursor {
  private final BTree tree;
  private final KeyRange range;
  private final boolean descending;
  private final int step;

  private @Nullable Path path;
  private @Nullable Leaf leaf;
  private int at;

  /** The branches above a page, from the nearest up, each with the place of the child taken. */
  private record Path(Branch branch, int at, @Nullable Path above) {}

  TreeCursor(BTree tree, KeyRange range, boolean descending) {
    this.tree = tree;
    this.range = range;
    this.descending = descending;
    step = descending ? -1 : 1;
  }

  @Override
  public boolean next() {
    if (leaf == null) {
      descend(tree.root);
    } else {
      at += step;
    }
    while (at < 0 || at >= leaf().size()) {
      if (!moveToNextLeaf()) {
        return false;
      }
    }
    return descending
        ? KeyRange.compare(key(), range.from()) >= 0
        : KeyRange.compare(key(), range.to()) < 0;
  }

  @Override
  public byte[] key() {
    return leaf().keys[at];
  }

  @Override
  public Object value() {
    return tree.source.valueOf(leaf().values[at]);
  }

  @Override
  public int bytes() {
    return leaf().sizes[at];
  }

  private boolean moveToNextLeaf() {
    for (Path last = path; last != null; last = last.above) {
      int sibling = last.at + step;
      if (sibling >= 0 && sibling < last.branch.size()) {
        path = new Path(last.branch, sibling, last.above);
        descend(last.branch.child(sibling, tree.source));
        return true;
      }
    }
    return false;
  }

  /** Goes to the first row of the walk's direction that is not before the range. */
  private void descend(Page from) {
    Page page = from;
    while (page instanceof Branch branch) {
      int child = descending ? branch.ceiling(range.to(), 1) - 1 : branch.indexOf(range.from());
      path = new Path(branch, child, path);
      page = branch.child(child, tree.source);
    }
    leaf = (Leaf) page;
    at = descending ? page.ceiling(range.to(), 0) - 1 : page.ceiling(range.from(), 0);
  }

  private Leaf leaf() {
    return requireNonNull(leaf);
  }
}
