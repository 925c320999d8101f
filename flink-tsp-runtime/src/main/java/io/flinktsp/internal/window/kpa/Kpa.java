package io.flinktsp.internal.window.kpa;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A key pointer array: pairs of a 64-bit key and a pointer to its record, off the heap. It keeps
 * the bundles that it points into alive until it is cleared or closed. A {@link KpaSorter} sorts
 * and merges KPAs. For one thread at a time.
 *
 * <p>Records that live elsewhere need no bundle: {@link #add} takes any number as a pointer, such
 * as an index. A KPA keeps its memory when it is cleared, so one can serve batch after batch:
 *
 * <pre>{@code
 * kpa.clear();
 * for (int i = 0; i < n; i++) kpa.add(keys[i], i);
 * sorter.sort(kpa);
 * kpa.reduceByKey((key, from, to) -> { ... kpa.pointer(from) ... });
 * }</pre>
 */
public final class Kpa implements AutoCloseable {
  private static final int LEAST_CAPACITY = 64;

  private final Allocator allocator;
  private final Impact impact;
  private final List<RecordBundle> bundles = new ArrayList<>();
  private @Nullable Block block;
  private long pairs;
  private int capacity;
  private int size;

  /** How many of the pointers point at records. With any other, none can be followed. */
  private int extracted;

  /** Makes an empty KPA, which takes memory as it grows. */
  public Kpa(Allocator allocator, Impact impact) {
    this.allocator = allocator;
    this.impact = impact;
  }

  public int size() {
    return size;
  }

  public long key(int index) {
    return Pairs.key(pairs, Objects.checkIndex(index, size));
  }

  public long pointer(int index) {
    return Pairs.pointer(pairs, Objects.checkIndex(index, size));
  }

  /** Makes room for so many pairs in all. */
  public void reserve(int wanted) {
    if (wanted <= capacity) {
      return;
    }
    Block larger = allocator.allocate((long) wanted * Pairs.BYTES, impact);
    if (block != null) {
      Pairs.copy(pairs, larger.address(), size);
      allocator.free(block);
    }
    block = larger;
    pairs = larger.address();
    capacity = (int) Math.min(Integer.MAX_VALUE, larger.bytes() / Pairs.BYTES);
  }

  /** Clears the KPA and makes room for so many pairs, without holding two blocks at once. */
  public void reserveEmpty(int wanted) {
    if (wanted > capacity) {
      close();
      // Some slack, or sizes that creep up would each take a new block.
      reserve(Math.max(wanted, wanted + wanted / 8));
    }
    clear();
  }

  /** Appends a pair whose pointer means something to the caller alone. */
  public void add(long key, long pointer) {
    if (size == capacity) {
      reserve(Math.max(LEAST_CAPACITY, Math.multiplyExact(2, size)));
    }
    Pairs.put(pairs, size++, key, pointer);
  }

  /** Extract: appends a pair for each of the bundle's records, with the column as its key. */
  public void extract(RecordBundle bundle, int column) {
    RecordLayout layout = bundle.layout();
    Objects.checkIndex(column, layout.columns());
    long pointer = bundle.address();
    int end = Math.addExact(size, bundle.size());
    if (end > capacity) {
      reserve(Math.max(end, size + size / 2));
    }
    link(List.of(bundle));
    for (int at = size; at < end; at++) {
      Pairs.put(pairs, at, RecordLayout.column(pointer, column), pointer);
      pointer += layout.recordBytes(pointer);
    }
    extracted += bundle.size();
    size = end;
    bundle.reportTraffic(bundle.bytes());
    reportTraffic(bundle.size());
  }

  /** Materialize: copies the records, in the order of the pairs, to a new bundle. */
  public RecordBundle materialize(RecordLayout layout, Impact bundleImpact) {
    checkColumn(layout.columns() - 1);
    if (!bundles.isEmpty() && !alike(layout, bundles.get(0).layout())) {
      throw new IllegalArgumentException("The records have another layout");
    }
    int bytes = 0;
    for (int at = 0; at < size; at++) {
      bytes = Math.addExact(bytes, layout.recordBytes(Pairs.pointer(pairs, at)));
    }
    RecordBundle copy = new RecordBundle(allocator, layout, bytes, bundleImpact);
    for (int at = 0; at < size; at++) {
      copy.appendRecord(Pairs.pointer(pairs, at));
    }
    copy.reportTraffic(bytes);
    reportTraffic(size);
    return copy;
  }

  /** Key swap: makes another column the key. */
  public void swapKey(int column) {
    checkColumn(column);
    for (int at = 0; at < size; at++) {
      long pointer = Pairs.pointer(pairs, at);
      Pairs.put(pairs, at, RecordLayout.column(pointer, column), pointer);
    }
    reportTraffic(size);
  }

  /** Select: keeps the pairs whose key passes the test, in their order. */
  public void select(LongPredicate test) {
    reportTraffic(size);
    int kept = 0;
    for (int at = 0; at < size; at++) {
      long key = Pairs.key(pairs, at);
      if (test.test(key)) {
        Pairs.put(pairs, kept++, key, Pairs.pointer(pairs, at));
      }
    }
    extracted = extracted == size ? kept : 0;
    size = kept;
  }

  /**
   * Partition: returns a new KPA for the keys below the first bound, one for those from each bound
   * to below the next, and one for the rest. Each keeps the order of its pairs.
   */
  public List<Kpa> partition(long... ascendingBounds) {
    return Partitioner.split(this, ascendingBounds);
  }

  /** Keyed reduce: visits each run of equal keys, which in a sorted KPA is all pairs of a key. */
  public <X extends Exception> void reduceByKey(Run<X> visitor) throws X {
    for (int from = 0, to; from < size; from = to) {
      to = endOfRun(from);
      visitor.visit(key(from), from, to);
    }
    reportTraffic(size);
  }

  /** Unkeyed reduce: folds a column of all records. */
  public long reduce(int column, long identity, LongBinaryOperator operator) {
    return reduce(0, size, column, identity, operator);
  }

  /** Folds a column of the records in a range, such as a key's run. */
  public long reduce(int from, int to, int column, long identity, LongBinaryOperator operator) {
    checkColumn(column);
    Objects.checkFromToIndex(from, to, size);
    long result = identity;
    for (int at = from; at < to; at++) {
      result = operator.applyAsLong(result, RecordLayout.column(Pairs.pointer(pairs, at), column));
    }
    return result;
  }

  /** Join: visits the two runs of each key that both KPAs have. Both must be sorted. */
  public <X extends Exception> void join(Kpa right, Match<X> visitor) throws X {
    int from = 0;
    int rightFrom = 0;
    while (from < size && rightFrom < right.size) {
      long key = key(from);
      long rightKey = right.key(rightFrom);
      if (key == rightKey) {
        int to = endOfRun(from);
        int rightTo = right.endOfRun(rightFrom);
        visitor.visit(from, to, rightFrom, rightTo);
        from = to;
        rightFrom = rightTo;
      } else {
        from += key < rightKey ? 1 : 0;
        rightFrom += key < rightKey ? 0 : 1;
      }
    }
    reportTraffic(size);
    right.reportTraffic(right.size);
  }

  /** Returns the first index after {@code from} that has another key, or else the size. */
  public int endOfRun(int from) {
    long key = key(from);
    int to = from + 1;
    while (to < size && Pairs.key(pairs, to) == key) {
      to++;
    }
    return to;
  }

  /** Drops the pairs and releases their bundles, but keeps the memory. */
  public void clear() {
    size = 0;
    extracted = 0;
    for (int i = 0; i < bundles.size(); i++) {
      bundles.get(i).release();
    }
    bundles.clear();
  }

  /** Clears the KPA and frees its memory. It can be filled again. */
  @Override
  public void close() {
    clear();
    if (block != null) {
      allocator.free(block);
    }
    block = null;
    capacity = 0;
  }

  long address() {
    return pairs;
  }

  /** Returns an empty KPA with the same memory and impact. */
  Kpa sibling() {
    return new Kpa(allocator, impact);
  }

  /** Takes on so many more pairs of another KPA. The caller writes them to reserved room. */
  void inherit(Kpa source, int count) {
    Objects.checkFromIndexSize(size, count, capacity);
    link(source.bundles);
    size += count;
    extracted += source.extracted == source.size ? count : 0;
  }

  void reportTraffic(long pairsTouched) {
    if (block != null) {
      allocator.reportTraffic(block, pairsTouched * Pairs.BYTES);
    }
  }

  private void link(List<RecordBundle> sources) {
    for (RecordBundle bundle : sources) {
      if (!bundles.isEmpty() && !alike(bundle.layout(), bundles.get(0).layout())) {
        throw new IllegalArgumentException("A KPA cannot point at records of two layouts");
      }
      bundle.retain();
      bundles.add(bundle);
    }
  }

  private void checkColumn(int column) {
    if (extracted != size) {
      throw new IllegalStateException("Some pairs were added, and point at no record");
    }
    if (!bundles.isEmpty()) {
      Objects.checkIndex(column, bundles.get(0).layout().columns());
    }
  }

  private static boolean alike(RecordLayout first, RecordLayout second) {
    return first.columns() == second.columns() && first.hasTail() == second.hasTail();
  }

  /** Takes the pairs from {@code from} to before {@code to}, which have the same key. */
  @FunctionalInterface
  public interface Run<X extends Exception> {
    void visit(long key, int from, int to) throws X;
  }

  /** Takes a run of each KPA. Every pair of the one joins every pair of the other. */
  @FunctionalInterface
  public interface Match<X extends Exception> {
    void visit(int leftFrom, int leftTo, int rightFrom, int rightTo) throws X;
  }
}
