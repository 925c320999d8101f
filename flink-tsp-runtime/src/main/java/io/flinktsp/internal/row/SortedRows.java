package io.flinktsp.internal.row;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All rows of an unpartitioned table, as an immutable, weight-balanced search tree. It is the value
 * of the table's one stored row, so chains, loans, rollback and snapshots treat it like any other
 * value.
 */
public final class SortedRows {
  /** The key of that row. It falls in key group 0, and so on shard 0, however many there are. */
  public static final RowKey WHOLE = new RowKey(0xC71DDA1200000000L, null);

  public static final SortedRows EMPTY = new SortedRows();

  // Hirai and Yamamoto show that these are the only whole numbers that keep such a tree balanced.
  private static final int MAX_IMBALANCE = 3;
  private static final int DOUBLE_ROTATION_RATIO = 2;

  private final RowKey key;

  /** The key's, so that a search by number need not fetch the key. */
  private final long code;

  private final Object value;
  private final SortedRows left;
  private final SortedRows right;
  private final int size;

  private SortedRows() {
    key = WHOLE;
    code = 0;
    value = WHOLE;
    left = this;
    right = this;
    size = 0;
  }

  private SortedRows(RowKey key, long code, Object value, SortedRows left, SortedRows right) {
    this.key = key;
    this.code = code;
    this.value = value;
    this.left = left;
    this.right = right;
    size = left.size + 1 + right.size;
  }

  /** Returns the rows in what a cache holds for the table. */
  public static SortedRows in(@Nullable Object stored) {
    return stored == null ? EMPTY : (SortedRows) stored;
  }

  public int size() {
    return size;
  }

  /** Returns the key at the root, which is how a single row is handed out. */
  public RowKey key() {
    return key;
  }

  /** Returns the value at the root. Nobody may change it. */
  public Object value() {
    return value;
  }

  /** Returns the first row, of at least one. */
  public SortedRows first() {
    SortedRows tree = this;
    while (tree.left.size > 0) {
      tree = tree.left;
    }
    return tree;
  }

  /** Returns the last row, of at least one. */
  public SortedRows last() {
    SortedRows tree = this;
    while (tree.right.size > 0) {
      tree = tree.right;
    }
    return tree;
  }

  public @Nullable Object get(RowKey wanted) {
    SortedRows tree = this;
    while (tree.size > 0) {
      int order = tree.orderOf(wanted);
      if (order == 0) {
        return tree.value;
      }
      tree = order < 0 ? tree.left : tree.right;
    }
    return null;
  }

  /** Returns these rows with one set, or with null removed. */
  public SortedRows with(RowKey changed, @Nullable Object newValue) {
    if (size == 0) {
      return newValue == null
          ? this
          : new SortedRows(changed, changed.code(), newValue, this, this);
    }
    int order = orderOf(changed);
    if (order < 0) {
      SortedRows low = left.with(changed, newValue);
      return low.size == left.size ? over(low, right) : balanced(low, right);
    }
    if (order > 0) {
      SortedRows high = right.with(changed, newValue);
      return high.size == right.size ? over(left, high) : balanced(left, high);
    }
    if (newValue != null) {
      return new SortedRows(key, code, newValue, left, right);
    }
    if (right.size == 0) {
      return left;
    }
    SortedRows next = right.first();
    return next.balanced(left, right.with(next.key, null));
  }

  /** Shows the action all rows in their order, faster than an iterator would. */
  public void forEach(Consumer<SortedRows> action) {
    for (SortedRows tree = this; tree.size > 0; tree = tree.right) {
      if (tree.left.size > 0) {
        tree.left.forEach(action);
      }
      action.accept(tree);
    }
  }

  /** Returns the rows in their order. */
  public Iterable<SortedRows> all() {
    return range(null, null);
  }

  /** Returns the rows from one key up to, and without, another. Null is no bound. */
  public Iterable<SortedRows> range(@Nullable RowKey from, @Nullable RowKey to) {
    return () -> new Walk(this, from, to);
  }

  /** Returns this root's row over two trees that are at most one row out of balance. */
  private SortedRows balanced(SortedRows low, SortedRows high) {
    if (high.weight() > MAX_IMBALANCE * low.weight()) {
      SortedRows inner = high.left;
      return inner.weight() < DOUBLE_ROTATION_RATIO * high.right.weight()
          ? high.over(over(low, inner), high.right)
          : inner.over(over(low, inner.left), high.over(inner.right, high.right));
    }
    if (low.weight() > MAX_IMBALANCE * high.weight()) {
      SortedRows inner = low.right;
      return inner.weight() < DOUBLE_ROTATION_RATIO * low.left.weight()
          ? low.over(low.left, over(inner, high))
          : inner.over(low.over(low.left, inner.left), over(inner.right, high));
    }
    return over(low, high);
  }

  private SortedRows over(SortedRows low, SortedRows high) {
    return new SortedRows(key, code, value, low, high);
  }

  private long weight() {
    return size + 1L;
  }

  /** Compares a key with the root's. */
  private int orderOf(RowKey other) {
    Object body = other.body();
    return body == null
        ? Long.compare(other.code(), code)
        : compareBodies(body, requireNonNull(key.body()));
  }

  private static int compareBodies(Object a, Object b) {
    return a instanceof String text
        ? text.compareTo((String) b)
        : Arrays.compareUnsigned(((KeyBytes) a).bytes(), ((KeyBytes) b).bytes());
  }

  private static final class Walk implements Iterator<SortedRows> {
    private final Deque<SortedRows> above = new ArrayDeque<>();
    private final @Nullable RowKey to;

    Walk(SortedRows tree, @Nullable RowKey from, @Nullable RowKey to) {
      this.to = to;
      descend(tree, from);
    }

    @Override
    public boolean hasNext() {
      return !above.isEmpty() && (to == null || above.element().orderOf(to) > 0);
    }

    @Override
    public SortedRows next() {
      SortedRows row = above.pop();
      descend(row.right, null);
      return row;
    }

    private void descend(SortedRows root, @Nullable RowKey from) {
      SortedRows tree = root;
      while (tree.size > 0) {
        if (from != null && tree.orderOf(from) > 0) {
          tree = tree.right;
        } else {
          above.push(tree);
          tree = tree.left;
        }
      }
    }
  }
}
