package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.key.RowKey;
import java.util.Arrays;
import java.util.BitSet;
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

  /** More changed rows than this are written back, so that a snapshot has little left to write. */
  private static final int MOST_DIRTY = 1 << 18;

  private static final long SLOT_MASK = Rows.MAX_ROWS - 1;

  /** Workers lock it to read or write. */
  private final RowState<Object> store;

  private final CacheLimits limits;
  private final RowSweep sweep;
  private final AtomicLong bytes = new AtomicLong();
  private volatile boolean hasUnloaded;
  private Loader loader;

  /** By slot, the bytes of its value. */
  private int[] weights = {};

  /** How many slots the last eviction left. */
  private int survivors;

  private long lookupsAtDirtyCount;

  public CachedTable(SlotContent content, RowState<Object> store, CacheLimits limits) {
    super(content);
    this.store = store;
    this.limits = limits;
    sweep = new RowSweep(this, store, limits.bytes() / 16);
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
    sweep.hurry();
  }

  /**
   * Keeps up to half of what may be there: first the rows that were used again, and then new ones.
   * Rows that stay keep their order, so those that are always in use gather at the front and are
   * never dropped.
   */
  @Override
  void shrink() throws Exception {
    if (canExpire()) {
      sweep.run();
    }
    Rows rows = rows();
    if (rows.size() <= limits.rows() && bytes() <= limits.bytes() / 2 && !hasUnloaded) {
      limitDirtyRows();
      return;
    }
    beforeEviction();
    BitSet kept = new BitSet(rows.size());
    long keptBytes = keep(kept, 0, this::takeUsed);
    keptBytes = keep(kept, keptBytes, slot -> slot >= survivors);
    writeBack(slot -> !kept.get(slot));
    if (!isPacked()) {
      weights = kept.stream().map(slot -> weights[slot]).toArray();
    }
    retain(kept::get);
    survivors = rows.size();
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
    makeRoom(from, to);
    loader.load(inStoreOrder(IntStream.range(from, to).toArray()), this::load);
  }

  @Override
  final void adopt(int slot, @Nullable Object stored) throws Exception {
    makeRoom(slot, slot + 1);
    load(slot, key -> stored);
  }

  @Override
  final RowState.Reader<Object> newReader() {
    RowState.Reader<Object> own = store.newReader();
    RowState.Reader<Object> reader = own != null ? own : this::readInTurn;
    return key -> sweep.mayBeStored(key.code()) ? reader.read(key) : null;
  }

  @Override
  final long weightOf(Object value) {
    return limits.sizes().applyAsLong(value);
  }

  @Override
  final @Nullable Object readThrough(int slot) {
    try {
      return readInTurn(rows().key(slot));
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
        save(slot, value);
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
    return isPacked() ? 0 : weights[slot];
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
      Object value = rows().value(slot);
      save(slot, isExpired(value) ? null : value);
    }
  }

  /** Adds the chosen slots to the kept ones while they fit, and returns the bytes of all. */
  private long keep(BitSet kept, long keptBytes, IntPredicate chosen) {
    int count = kept.cardinality();
    for (int slot = 0; slot < rows().size(); slot++) {
      if (chosen.test(slot)
          && count < limits.rows() / 2
          && !kept.get(slot)
          && !rows().has(slot, Rows.UNLOADED)) {
        long weight = keyBytesOf(slot) + valueBytesOf(slot);
        if (keptBytes + weight <= limits.bytes() / 4) {
          kept.set(slot);
          count++;
          keptBytes += weight;
        }
      }
    }
    return keptBytes;
  }

  /** Counts the changed rows only once there may be many more of them. */
  private void limitDirtyRows() throws Exception {
    Rows rows = rows();
    if (lookups() - lookupsAtDirtyCount >= MOST_DIRTY && rows.size() > MOST_DIRTY) {
      lookupsAtDirtyCount = lookups();
      if (IntStream.range(0, rows.size()).filter(slot -> rows.has(slot, Rows.DIRTY)).count()
          > MOST_DIRTY) {
        writeBack(slot -> true);
      }
    }
  }

  private void save(int slot, @Nullable Object value) throws Exception {
    RowKey key = rows().key(slot);
    if (value != null) {
      store.write(key, value);
      sweep.noteWrite(key.code());
    } else if (sweep.mayBeStored(key.code())) {
      store.write(key, null);
    }
  }

  private void makeRoom(int from, int to) {
    if (weights.length < to && !isPacked()) {
      weights = Arrays.copyOf(weights, to + to / 4);
    }
    bytes.addAndGet(IntStream.range(from, to).mapToLong(this::keyBytesOf).sum());
  }

  private @Nullable Object readInTurn(RowKey key) throws Exception {
    synchronized (store) {
      return store.read(key);
    }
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
    Object value = sweep.mayBeStored(rows().code(slot)) ? reader.read(rows().key(slot)) : null;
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
    int weight = value == null ? 0 : (int) Math.min(Integer.MAX_VALUE, weightOf(value));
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
}
