package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.RowKey;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All rows of an unpartitioned table, as an immutable B-tree. It is the value of the table's one
 * stored row, so chains, loans, rollback and snapshots treat it like any other value.
 *
 * <p>A node is split when it is too wide and dropped when it is empty, but never merged. The height
 * is still logarithmic, in the number of insertions.
 */
public final class SortedRows {
  /** The key of that row. It falls in key group 0, and so on shard 0, however many there are. */
  public static final RowKey WHOLE = new RowKey(0xC71DDA1200000000L, null);

  private static final int MAX_WIDTH = 32;
  private static final SortedRows[] NO_CHILDREN = {};

  public static final SortedRows EMPTY = leaf(new Row[0]);

  /** A leaf's rows. In any other node, a lower bound of each child; the first is never read. */
  private final Row[] rows;

  private final SortedRows[] children;
  private final int size;

  private SortedRows(Row[] rows, SortedRows[] children, int size) {
    this.rows = rows;
    this.children = children;
    this.size = size;
  }

  /** Returns the rows in what a cache holds for the table. */
  public static SortedRows in(@Nullable Object stored) {
    return stored == null ? EMPTY : (SortedRows) stored;
  }

  public int size() {
    return size;
  }

  /** Returns the first row, of at least one. */
  public Row first() {
    return isLeaf() ? rows[0] : children[0].first();
  }

  /** Returns the last row, of at least one. */
  public Row last() {
    return isLeaf() ? rows[rows.length - 1] : children[rows.length - 1].last();
  }

  public @Nullable Object get(RowKey key) {
    SortedRows node = this;
    while (!node.isLeaf()) {
      node = node.children[node.floor(key)];
    }
    int at = node.floor(key);
    return node.isAt(at, key) ? node.rows[at].value : null;
  }

  /** Returns these rows with one set, or with null removed. */
  public SortedRows with(RowKey key, @Nullable Object value) {
    SortedRows root = changed(key, value);
    if (root.rows.length > MAX_WIDTH) {
      return new SortedRows(new Row[] {root.bound()}, new SortedRows[] {root}, root.size)
          .withChild(0, root);
    }
    while (root.children.length == 1) {
      root = root.children[0];
    }
    return root;
  }

  /** Shows the action all rows in their order, faster than an iterator would. */
  public void forEach(Consumer<Row> action) {
    if (isLeaf()) {
      for (Row row : rows) {
        action.accept(row);
      }
    }
    for (SortedRows child : children) {
      child.forEach(action);
    }
  }

  /** Returns the rows in their order. */
  public Iterable<Row> all() {
    return range(null, null);
  }

  /** Returns the rows from one key up to, and without, another. Null is no bound. */
  public Iterable<Row> range(@Nullable RowKey from, @Nullable RowKey to) {
    return () -> new Walk(this, from, to);
  }

  private boolean isLeaf() {
    return children.length == 0;
  }

  /** Returns the last place whose key is not above this one. In a leaf that may be -1. */
  private int floor(RowKey key) {
    if (isLeaf() && size > 0 && key.body() == null) {
      // Numbers tend to be consecutive, and those of a window always are.
      long guess = key.code() - rows[0].code;
      if (guess >= 0 && guess < size && rows[(int) guess].code == key.code()) {
        return (int) guess;
      }
    }
    int low = isLeaf() ? 0 : 1;
    for (int high = rows.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (rows[middle].compareTo(key) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - 1;
  }

  private boolean isAt(int at, RowKey key) {
    return at >= 0 && rows[at].compareTo(key) == 0;
  }

  /** The node that this returns may be empty, or too wide by one. */
  private SortedRows changed(RowKey key, @Nullable Object value) {
    int at = floor(key);
    if (!isLeaf()) {
      return withChild(at, children[at].changed(key, value));
    }
    if (!isAt(at, key)) {
      return value == null ? this : leaf(inserted(rows, at + 1, new Row(key, value)));
    }
    return leaf(
        value == null ? removed(rows, at) : replaced(rows, at, new Row(rows[at].key, value)));
  }

  private SortedRows withChild(int at, SortedRows child) {
    int newSize = size - children[at].size + child.size;
    int width = child.rows.length;
    if (width == 0) {
      return new SortedRows(removed(rows, at), removed(children, at), newSize);
    }
    if (width <= MAX_WIDTH) {
      return new SortedRows(rows, replaced(children, at, child), newSize);
    }
    SortedRows high = child.part(width / 2, width);
    return new SortedRows(
        inserted(rows, at + 1, high.bound()),
        inserted(replaced(children, at, child.part(0, width / 2)), at + 1, high),
        newSize);
  }

  private SortedRows part(int from, int to) {
    Row[] some = Arrays.copyOfRange(rows, from, to);
    if (isLeaf()) {
      return leaf(some);
    }
    SortedRows[] below = Arrays.copyOfRange(children, from, to);
    return new SortedRows(some, below, Arrays.stream(below).mapToInt(SortedRows::size).sum());
  }

  /** A bound may outlive its row, so it must not hold the value. */
  private Row bound() {
    return new Row(rows[0].key, WHOLE);
  }

  private static SortedRows leaf(Row[] rows) {
    return new SortedRows(rows, NO_CHILDREN, rows.length);
  }

  private static <T> T[] replaced(T[] items, int at, T item) {
    T[] copy = items.clone();
    copy[at] = item;
    return copy;
  }

  private static <T> T[] inserted(T[] items, int at, T item) {
    T[] copy = Arrays.copyOf(items, items.length + 1);
    System.arraycopy(items, at, copy, at + 1, items.length - at);
    copy[at] = item;
    return copy;
  }

  private static <T> T[] removed(T[] items, int at) {
    T[] copy = Arrays.copyOfRange(items, 1, items.length);
    System.arraycopy(items, 0, copy, 0, at);
    return copy;
  }

  /** A key and its value, which nobody may change. */
  public static final class Row {
    private final RowKey key;

    /** The key's, so that a search by number need not fetch the key. */
    private final long code;

    private final Object value;

    private Row(RowKey key, Object value) {
      this.key = key;
      this.code = key.code();
      this.value = value;
    }

    public RowKey key() {
      return key;
    }

    public Object value() {
      return value;
    }

    private int compareTo(RowKey other) {
      Object body = other.body();
      return body == null
          ? Long.compare(code, other.code())
          : compareBodies(requireNonNull(key.body()), body);
    }

    private static int compareBodies(Object a, Object b) {
      return a instanceof String text
          ? text.compareTo((String) b)
          : Arrays.compareUnsigned(((KeyBytes) a).bytes(), ((KeyBytes) b).bytes());
    }
  }

  private static final class Walk implements Iterator<Row> {
    /** The nodes to the right of the leaf, nearest first. */
    private final Deque<SortedRows> ahead = new ArrayDeque<>();

    private final @Nullable RowKey to;
    private Row[] leaf = EMPTY.rows;
    private int at;

    Walk(SortedRows tree, @Nullable RowKey from, @Nullable RowKey to) {
      this.to = to;
      descend(tree, from);
    }

    @Override
    public boolean hasNext() {
      if (at == leaf.length && !ahead.isEmpty()) {
        descend(ahead.pop(), null);
      }
      return at < leaf.length && (to == null || leaf[at].compareTo(to) < 0);
    }

    @Override
    public Row next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return leaf[at++];
    }

    private void descend(SortedRows tree, @Nullable RowKey from) {
      SortedRows node = tree;
      while (!node.isLeaf()) {
        int first = from == null ? 0 : node.floor(from);
        for (int child = node.children.length - 1; child > first; child--) {
          ahead.push(node.children[child]);
        }
        node = node.children[first];
      }
      leaf = node.rows;
      at = 0;
      if (from != null) {
        int floor = node.floor(from);
        at = node.isAt(floor, from) ? floor : floor + 1;
      }
    }
  }
}
