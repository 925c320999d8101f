package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.key.RowKey;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cache in front of a store that keeps each row apart, as RocksDB does.
 *
 * <p>Between waves it keeps to its number of rows, and to half of its bytes. Nobody knows what a
 * wave's rows weigh before they are read or written. Once they take all the bytes, the rest of the
 * wave reads from the store and writes to it, one row at a time.
 */
public sealed class CachedTable extends TableStore permits PagedTable {
  /**
   * An open iterator keeps RocksDB from deleting the files that it has compacted since. So each
   * snapshot takes a search for expired rows this much further, and it ends even if the table has
   * fallen quiet.
   */
  static final int SWEPT_PER_SNAPSHOT = 4096;

  private static final long SLOT_MASK = Rows.MAX_ROWS - 1;

  /** Workers lock it to read or write. */
  private final RowState<Object> store;

  private final CacheLimits limits;
  private final AtomicLong bytes = new AtomicLong();
  private volatile boolean hasUnloaded;
  private Loader loader;

  /** By slot, the bytes of its value. */
  private int[] weights = {};

  // The search for expired rows goes round and round the store, a little at a time.
  private Stream<RowKey> sweep = Stream.empty();
  private Iterator<RowKey> sweepKeys = Collections.emptyIterator();

  /** How many rows are to be looked at. Below zero, so many have been ahead of time. */
  private long sweepDebt;

  public CachedTable(SlotContent content, RowState<Object> store, CacheLimits limits) {
    super(content);
    this.store = store;
    this.limits = limits;
    loader = new Loader(store);
  }

  @Override
  public void shareLoads(Coprocessor coprocessor, int workers) {
    loader = new Loader(store, coprocessor, workers);
  }

  /** Changes nothing, so the cache keeps the rows in use, and a transaction can call it. */
  @Override
  public void scan(Visitor visitor) throws Exception {
    if (!scanSlots(visitor)) {
      return;
    }
    try (Stream<RowKey> keys = store.keys()) {
      for (Iterator<RowKey> each = keys.iterator(); each.hasNext(); ) {
        RowKey key = each.next();
        if (find(key.code(), key.body()) < 0
            && !visitor.visit(key, requireNonNull(store.read(key)))) {
          return;
        }
      }
    }
  }

  @Override
  public void close() {
    super.close();
    sweep.close();
  }

  @Override
  void snapshot() throws Exception {
    writeBack(slot -> true);
    sweep(SWEPT_PER_SNAPSHOT);
  }

  /**
   * Keeps the rows that were used since the last trim, up to half of what may be there. Rows that
   * stay keep their order, so those that are always in use gather at the front and are never
   * dropped.
   */
  @Override
  void shrink() throws Exception {
    if (canExpire() && sweepDebt > 0) {
      if (!sweepKeys.hasNext()) {
        sweep = store.keys();
        sweepKeys = sweep.iterator();
      }
      sweep(sweepDebt);
      sweepDebt = Math.min(0, sweepDebt);
    }
    Rows rows = rows();
    if (rows.size() <= limits.rows() && bytes() <= limits.bytes() / 2 && !hasUnloaded) {
      return;
    }
    beforeEviction();
    BitSet kept = new BitSet(rows.size());
    int count = 0;
    long keptBytes = 0;
    for (int slot = 0; slot < rows.size(); slot++) {
      long weight = keyBytesOf(slot) + valueBytesOf(slot);
      if (takeUsed(slot)
          && !rows.has(slot, Rows.UNLOADED)
          && count < limits.rows() / 2
          && keptBytes + weight <= limits.bytes() / 4) {
        kept.set(slot);
        weights[count++] = weights[slot];
        keptBytes += weight;
      }
    }
    Arrays.fill(weights, count, rows.size(), 0);
    writeBack(slot -> !kept.get(slot));
    retain(kept::get);
    bytes.set(keptBytes);
    hasUnloaded = false;
  }

  @Override
  Stream<RowKey> storedKeys() {
    Set<RowKey> atHand = new LinkedHashSet<>(keysInSlots());
    return Stream.concat(atHand.stream(), store.keys().filter(key -> !atHand.contains(key)));
  }

  @Override
  void load(int from, int to) throws Exception {
    if (weights.length < to) {
      weights = Arrays.copyOf(weights, to + to / 2);
    }
    bytes.addAndGet(IntStream.range(from, to).mapToLong(this::keyBytesOf).sum());
    loader.load(inStoreOrder(IntStream.range(from, to).toArray()), this::load);
  }

  @Override
  final @Nullable Object readThrough(int slot) {
    try {
      synchronized (store) {
        return store.read(rows().key(slot));
      }
    } catch (Exception e) {
      throw new AccessError(e);
    }
  }

  @Override
  final void written(int slot, @Nullable Object value) {
    weigh(slot, value);
    if (!isFull() || !mayWriteThrough()) {
      return;
    }
    try {
      synchronized (store) {
        store.write(rows().key(slot), value);
        sweepDebt += 2;
      }
    } catch (Exception e) {
      throw new AccessError(e);
    }
    weigh(slot, null);
    unload(slot);
  }

  /** Returns about what the slots hold on the heap. */
  long bytes() {
    return bytes.get();
  }

  long valueBytesOf(int slot) {
    return weights[slot];
  }

  boolean mayWriteThrough() {
    return true;
  }

  void beforeEviction() throws Exception {}

  final void writeBack(IntPredicate chosen) throws Exception {
    int[] dirty =
        IntStream.range(0, rows().size())
            .filter(slot -> chosen.test(slot) && takeDirty(slot))
            .toArray();
    for (int slot : inStoreOrder(dirty)) {
      store.write(rows().key(slot), rows().value(slot));
    }
    sweepDebt += 2L * dirty.length;
  }

  /** Packed numbers weigh nothing, and are read where no check is made. */
  private boolean isFull() {
    return !isPacked() && bytes() > limits.bytes();
  }

  private void load(int slot, RowState.Reader<Object> reader) throws Exception {
    if (isFull()) {
      unload(slot);
      return;
    }
    Object value = reader.read(rows().key(slot));
    rows().set(slot, value);
    takeDirty(slot);
    weigh(slot, value);
  }

  private void unload(int slot) {
    rows().unload(slot);
    hasUnloaded = true;
  }

  private void weigh(int slot, @Nullable Object value) {
    if (isPacked()) {
      return;
    }
    int weight =
        value == null ? 0 : (int) Math.min(Integer.MAX_VALUE, limits.sizes().applyAsLong(value));
    if (weight != weights[slot]) {
      bytes.addAndGet((long) weight - weights[slot]);
      weights[slot] = weight;
    }
  }

  private long keyBytesOf(int slot) {
    return RowKey.bytesOf(rows().body(slot));
  }

  /** Neighbours in the store share its index blocks, and their way through its write buffer. */
  private int[] inStoreOrder(int[] slots) {
    long[] places = new long[slots.length];
    Arrays.setAll(places, i -> (store.placeOf(rows().code(slots[i])) & ~SLOT_MASK) | slots[i]);
    Arrays.sort(places);
    Arrays.setAll(slots, i -> (int) (places[i] & SLOT_MASK));
    return slots;
  }

  /**
   * Looks at two stored rows for each one written, so that expired rows stay fewer than live ones.
   */
  private void sweep(long rows) throws Exception {
    long seen = 0;
    for (; seen < rows && sweepKeys.hasNext(); seen++) {
      RowKey key = sweepKeys.next();
      if (find(key.code(), key.body()) < 0 && isExpired(store.read(key))) {
        store.write(key, null);
      }
    }
    sweepDebt -= seen;
    if (!sweepKeys.hasNext()) {
      sweep.close();
      sweep = Stream.empty();
      sweepKeys = Collections.emptyIterator();
    }
  }
}
