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
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A bounded cache in front of a store that keeps each row apart, as RocksDB does. */
public sealed class CachedTable extends TableStore permits PagedTable {
  private static final long SLOT_MASK = Rows.MAX_ROWS - 1;

  private final RowState<Object> store;
  private final int capacity;
  private Loader loader;

  // The search for expired rows goes round and round the store, a little at a time.
  private Stream<RowKey> sweep = Stream.empty();
  private Iterator<RowKey> sweepKeys = Collections.emptyIterator();
  private long sweepDebt;

  /** The cache may exceed its capacity by the rows of one wave. */
  public CachedTable(SlotContent content, RowState<Object> store, int capacity) {
    super(content);
    this.store = store;
    this.capacity = capacity;
    loader = new Loader(store);
  }

  @Override
  public void shareLoads(Coprocessor coprocessor, int workers) {
    loader = new Loader(store, coprocessor, workers);
  }

  @Override
  public void save() throws Exception {
    writeBack(slot -> true);
  }

  /**
   * Keeps the rows that were used since the last trim, up to half the capacity. Rows that stay keep
   * their order, so those that are always in use gather at the front and are never dropped.
   */
  @Override
  void shrink() throws Exception {
    if (canExpire()) {
      sweep();
    }
    Rows rows = rows();
    if (rows.size() <= capacity) {
      return;
    }
    BitSet kept = new BitSet(rows.size());
    int room = capacity / 2;
    for (int slot = 0; slot < rows.size(); slot++) {
      if (takeUsed(slot) && room > 0) {
        kept.set(slot);
        room--;
      }
    }
    writeBack(slot -> !kept.get(slot));
    retain(kept::get);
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
  Stream<RowKey> storedKeys() {
    Set<RowKey> atHand = new LinkedHashSet<>(keysInSlots());
    return Stream.concat(atHand.stream(), store.keys().filter(key -> !atHand.contains(key)));
  }

  final int capacity() {
    return capacity;
  }

  private void writeBack(IntPredicate chosen) throws Exception {
    int[] dirty =
        IntStream.range(0, rows().size())
            .filter(slot -> chosen.test(slot) && takeDirty(slot))
            .toArray();
    for (int slot : inStoreOrder(dirty)) {
      store.write(rows().key(slot), rows().value(slot));
    }
    sweepDebt += 2L * dirty.length;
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
  private void sweep() throws Exception {
    if (sweepDebt > 0 && !sweepKeys.hasNext()) {
      sweep.close();
      sweep = store.keys();
      sweepKeys = sweep.iterator();
    }
    for (; sweepDebt > 0 && sweepKeys.hasNext(); sweepDebt--) {
      RowKey key = sweepKeys.next();
      if (find(key.code(), key.body()) < 0 && isExpired(store.read(key))) {
        store.write(key, null);
      }
    }
    sweepDebt = 0;
  }

  @Override
  void load(int from, int to) throws Exception {
    loader.load(rows(), inStoreOrder(IntStream.range(from, to).toArray()));
  }
}
