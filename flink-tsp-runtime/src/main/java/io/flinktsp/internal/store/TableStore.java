package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.RowKey;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * One table on a shard, whatever its backend. Each row that is at hand, or in an ordered table each
 * partition, is in a slot that stays put until {@link #trim}.
 *
 * <p>Workers read and write values while a wave runs, and the schedule orders their calls on each
 * slot. All else belongs to the task thread, between waves.
 */
public abstract sealed class TableStore implements AutoCloseable
    permits ResidentTable, CachedTable, Overlay {
  private static final int FIRST_CAPACITY = 512;

  private final SlotContent content;
  private final BorrowedRows borrowed;
  private final Rows rows;
  private final SlotIndex index = new SlotIndex();

  /** The slots from this one on are reserved, and have yet to be loaded. */
  private int loaded;

  private @Nullable Predicate<Object> expiry;
  private @Nullable PartitionSweep sweep;
  private long historyStart = Long.MIN_VALUE;
  private long lookups;
  private long misses;

  TableStore(SlotContent content) {
    this.content = content;
    boolean packed = content == SlotContent.NUMBERS;
    borrowed = new BorrowedRows(content);
    rows = new Rows(packed, FIRST_CAPACITY);
  }

  /**
   * Returns a table behind a cache, for a backend that holds bytes.
   *
   * @param entries takes the rows of a plain table, or the root pages of an ordered one
   * @param pages takes the other pages. Workers read it, and it must let them take turns.
   * @param values the serializer of what is held for one row
   */
  public static TableStore cached(
      SlotContent content,
      RowState<byte[]> entries,
      RowState<byte[]> pages,
      KeyGroups groups,
      TypeSerializer<Object> values,
      CacheLimits limits) {
    return content == SlotContent.PARTITIONS
        ? PagedTable.of(entries, pages, groups, values, limits)
        : new CachedTable(content, new SerializedRows(entries, values), limits);
  }

  /** Returns the slot of a row, which is loaded first if need be. A missing row has a slot too. */
  public final int slot(long code, @Nullable Object body) throws Exception {
    return slot(code, body, SlotIndex.NONE);
  }

  /** The same, given a {@linkplain #slotHint hint}. */
  public final int slot(long code, @Nullable Object body, int hint) throws Exception {
    int slot = reserve(code, body, hint);
    loadReserved(1);
    return slot;
  }

  /** Returns what may well be a row's slot. Any thread may call this at any time. */
  public final int slotHint(long code) {
    return index.hint(code);
  }

  /**
   * Returns the slot of a row, which cannot be used until {@link #loadReserved}. In a tight loop
   * with hints made beforehand, no call waits for the memory that the last one has asked for.
   */
  public final int reserve(long code, @Nullable Object body, int hint) {
    int slot = isSlot(hint) && rows.hasKey(hint, code, body) ? hint : find(code, body);
    if (slot == SlotIndex.NONE) {
      return add(code, body);
    }
    rows.mark(slot, Rows.USED);
    return slot;
  }

  /** Brings the key in a hinted slot into the processor's cache. The result means nothing. */
  public final int touchKey(int hint) {
    return isSlot(hint) ? rows.touchKey(hint) : 0;
  }

  /** Returns the value that a slot itself holds, if it does, and never reads the store. */
  public final @Nullable Object valueAtHand(int slot) {
    return isSlot(slot) ? rows.value(slot) : null;
  }

  /**
   * Loads, in one batch, the rows that were reserved and not at hand. The caller has counted the
   * reservations, since each write to this object would stall a thread that asks for hints.
   */
  public final void loadReserved(int reservations) throws Exception {
    lookups += reservations;
    if (loaded < rows.size()) {
      load(loaded, rows.size());
      loaded = rows.size();
    }
  }

  /** Returns the committed value, which nobody may change, or null if the row is missing. */
  public final @Nullable Object value(int slot) {
    if (slot < 0) {
      return borrowed.value(slot);
    }
    Object value = rows.value(slot);
    return value == null && rows.has(slot, Rows.UNLOADED) ? readThrough(slot) : value;
  }

  /** Commits a value, or with null a deletion. */
  public final void write(int slot, @Nullable Object value) {
    if (slot < 0) {
      borrowed.write(slot, value);
    } else {
      rows.set(slot, value);
      written(slot, value);
    }
  }

  /** Adds to a counter. The schedule does not order adds, so workers take turns here. */
  public final synchronized void add(int slot, Object amount) {
    write(slot, Sums.of(value(slot), amount));
  }

  /** Tells whether the slots hold partitions. */
  public final boolean isOrdered() {
    return content == SlotContent.PARTITIONS;
  }

  /** Returns the committed rows of a partition, which may be none. */
  public final OrderedRows partition(int slot) {
    return value(slot) instanceof OrderedRows partition ? partition : newPartition(rows.key(slot));
  }

  /** Commits a partition in which so many rows were written. */
  public final void writePartition(int slot, OrderedRows partition, int writes) {
    write(slot, partition instanceof BTree tree && tree.isVoid() ? null : partition);
    if (slot >= 0) {
      countWrites(slot, writes);
    }
  }

  /** Tells whether the values are {@code Long}s, which are held as primitives. */
  public final boolean isPacked() {
    return rows.isPacked();
  }

  /** Tells whether the row exists and is packed, so that {@link #number} gives its value. */
  public final boolean hasNumber(int slot) {
    return slot < 0 ? borrowed.rows().hasNumber(~slot) : rows.hasNumber(slot);
  }

  public final long number(int slot) {
    return slot < 0 ? borrowed.rows().number(~slot) : rows.number(slot);
  }

  /** Commits a {@code Long} without a box. */
  public final void writeNumber(int slot, long number) {
    if (slot < 0) {
      borrowed.rows().setNumber(~slot, number);
    } else {
      rows.setNumber(slot, number);
    }
  }

  public final BorrowedRows borrowed() {
    return borrowed;
  }

  public final long hits() {
    return Math.max(0, lookups - misses);
  }

  /** Returns how many rows had no slot when they were needed. */
  public final long misses() {
    return misses;
  }

  /** Lets {@link #trim} delete, sooner or later, the rows whose values nobody can need any more. */
  public final void expire(Predicate<Object> isExpired) {
    if (isOrdered()) {
      sweep = new PartitionSweep(this, isExpired);
    } else {
      expiry = isExpired;
    }
  }

  /**
   * Has {@link #trim} look at all rows of an ordered table that {@linkplain #expire expires}
   * whenever the period changes.
   */
  public final void sweepOncePer(LongSupplier period) {
    requireNonNull(sweep).oncePer(period);
  }

  /**
   * Returns the earliest timestamp as of which the table's history, if it has one, can tell the
   * rows.
   */
  public final long historyStart() {
    return historyStart;
  }

  /** Call before any transaction runs. */
  public final void startHistoryAt(long timestamp) {
    historyStart = timestamp;
  }

  /** Lets so many workers share the loading of a large batch, if the store allows it. */
  public void shareLoads(Coprocessor coprocessor, int workers) {}

  /**
   * Says whether what is committed from now on may yet be undone, by writing back what the slot
   * held before.
   */
  public void expectUndo(boolean expected) {}

  /** Brings the store up to date, for a snapshot. */
  public final void save() throws Exception {
    if (sweep != null) {
      sweep.hurry();
    }
    snapshot();
  }

  abstract void snapshot() throws Exception;

  /** Shows the visitor each row or partition that exists, in no order, until it says to stop. */
  public abstract void scan(Visitor visitor) throws Exception;

  /** Gives up slots if there are too many. All slot numbers are void afterwards. */
  public final void trim() throws Exception {
    if (sweep != null) {
      sweep.run();
    }
    shrink();
  }

  @Override
  public void close() {
    if (sweep != null) {
      sweep.close();
    }
  }

  abstract void shrink() throws Exception;

  /** Returns the stored value of a slot that does not hold it. Any worker may call this. */
  @Nullable Object readThrough(int slot) {
    throw new IllegalStateException("This table holds all its rows");
  }

  /** Hears that so many rows of a partition were written. Any worker may call this. */
  void countWrites(int slot, int writes) {
    if (sweep != null) {
      sweep.countWrites(writes);
    }
  }

  /** Returns what reads, for one worker, the rows that have no slot, while nothing is written. */
  RowState.Reader<Object> newReader() {
    return key -> null;
  }

  /** Returns about what a value that was read from the store takes on the heap. */
  long weightOf(Object value) {
    return 0;
  }

  /** Returns a row's slot. If it has none yet, it gets what a {@link #newReader reader} found. */
  final int slotWith(RowKey key, @Nullable Object stored) throws Exception {
    int slot = reserve(key.code(), key.body(), SlotIndex.NONE);
    lookups++;
    if (loaded < rows.size()) {
      adopt(slot, stored);
      loaded = rows.size();
    }
    return slot;
  }

  /** Gives a new slot its stored value, and leaves it clean. */
  void adopt(int slot, @Nullable Object stored) throws Exception {}

  final long lookups() {
    return lookups;
  }

  /** Takes note of a commit. Any worker may call this. */
  void written(int slot, @Nullable Object value) {}

  /** Returns the keys of at least all that exists now. Rows may be written while it is open. */
  abstract Stream<RowKey> storedKeys();

  final List<RowKey> keysInSlots() {
    return IntStream.range(0, rows.size()).filter(rows::isPresent).mapToObj(rows::key).toList();
  }

  BTree newPartition(RowKey key) {
    return BTree.onHeap();
  }

  /** Shows the visitor what the slots hold, and tells whether it wants more. */
  final boolean scanSlots(Visitor visitor) throws Exception {
    for (int slot = 0; slot < rows.size(); slot++) {
      Object value = value(slot);
      if (value != null && !visitor.visit(rows.key(slot), value)) {
        return false;
      }
    }
    return true;
  }

  final boolean canExpire() {
    return expiry != null;
  }

  final boolean isExpired(@Nullable Object value) {
    return expiry != null && value != null && expiry.test(value);
  }

  /** Gives a range of new slots their stored values, and leaves them clean. */
  abstract void load(int from, int to) throws Exception;

  final SlotContent content() {
    return content;
  }

  final Rows rows() {
    return rows;
  }

  /** Tells whether the slot was written since this was last asked. */
  final boolean takeDirty(int slot) {
    return rows.take(slot, Rows.DIRTY);
  }

  /** Tells whether the slot was found since it was added, or since this was last asked. */
  final boolean takeUsed(int slot) {
    return rows.take(slot, Rows.USED);
  }

  /** Drops the slots that fail the test, which sees each once and in order. */
  final void retain(IntPredicate keep) {
    rows.retain(keep);
    loaded = rows.size();
    index.rebuild(rows);
  }

  final int find(long code, @Nullable Object body) {
    return index.find(rows, code, body);
  }

  private boolean isSlot(int hint) {
    return hint >= 0 && hint < rows.size();
  }

  private int add(long code, @Nullable Object body) {
    misses++;
    int slot = rows.add(code, body);
    index.enterLast(rows);
    return slot;
  }

  /** Looks at a table's rows. */
  @FunctionalInterface
  public interface Visitor {
    /** Takes a committed value, which nobody may change, and tells whether to go on. */
    boolean visit(RowKey key, Object value) throws Exception;
  }
}
