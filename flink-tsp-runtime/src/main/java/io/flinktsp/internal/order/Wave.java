package io.flinktsp.internal.order;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.store.RowFinder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A closed batch of released transactions, with the cache slot of each declared key. Transactions
 * that share a row stand in their serial order. They are numbered by position.
 *
 * <p>A wave pauses when its outputs take their budget. Those at its start are then emitted, and the
 * rest runs serially.
 */
public final class Wave {
  private static final Outcome.Status[] STATUSES = Outcome.Status.values();

  private static final HeldBytes UNBOUNDED = new HeldBytes(Long.MAX_VALUE);

  private final int capacity;
  private final int[] indexes;
  private final byte[] statuses;

  /** The slots of position p are those from slotStarts[p] up to slotStarts[p + 1]. */
  private final int[] slotStarts;

  private int[] slots = {};
  private Bundle[] bundles = {};
  private @Nullable Object[] outputs = {};

  private int limit;
  private boolean anyLate;
  private boolean tentative;
  private @Nullable RowFinder finder;
  private HeldBytes held = UNBOUNDED;
  private boolean paused;
  private int emitted;
  private int size;

  public Wave(int capacity) {
    this.capacity = capacity;
    limit = capacity;
    indexes = new int[capacity];
    statuses = new byte[capacity];
    slotStarts = new int[capacity + 1];
  }

  /** Empties the wave and makes room for up to {@code room} transactions. */
  public void reset(long room) {
    tentative = false;
    finder = null;
    size = 0;
    paused = false;
    emitted = 0;
    // New arrays cost less than reused ones: storing into an old object takes a write barrier.
    bundles = new Bundle[(int) Math.min(room, limit)];
    outputs = new Object[bundles.length];
  }

  /** Sets the most transactions that the wave takes after each later {@link #reset}. */
  public void limitTo(long transactions) {
    limit = (int) Math.min(transactions, capacity);
  }

  /** Returns how many more transactions fit. */
  public int room() {
    return bundles.length - size;
  }

  public boolean hasRoom(int maxAccesses) {
    return !isFull() && accesses() < maxAccesses;
  }

  public boolean isFull() {
    return size == bundles.length;
  }

  /** Adds a transaction whose slots are yet to be set. */
  public void add(Bundle bundle, int index) {
    bundles[size] = bundle;
    indexes[size] = index;
    int end = slotStarts[size] + bundle.endKey(index) - bundle.firstKey(index);
    slotStarts[++size] = end;
    if (end > slots.length) {
      slots = Arrays.copyOf(slots, 2 * end);
    }
  }

  public int size() {
    return size;
  }

  /** Returns how many keys all transactions have together. Each is one access to a row. */
  public int accesses() {
    return slotStarts[size];
  }

  public Bundle bundle(int position) {
    return bundles[position];
  }

  /** Returns the transaction's index in its bundle. */
  public int index(int position) {
    return indexes[position];
  }

  /** Returns the position after those from this one on that are neighbours in one bundle. */
  public int endOfRun(int position) {
    int end = position + 1;
    while (end < size
        && bundles[end] == bundles[position]
        && indexes[end] == indexes[end - 1] + 1) {
      end++;
    }
    return end;
  }

  /**
   * Call before running the wave. As a tight loop over all events, this also brings them into the
   * cache many at a time, where the functions would wait for them one by one.
   */
  public void findLateEvents() {
    boolean found = false;
    for (int position = 0; position < size; position++) {
      found |= bundles[position].event(indexes[position]) instanceof LateEvent;
    }
    anyLate = found;
  }

  /** Returns a wave of the transactions from one position up to another, with their slots. */
  public Wave part(int from, int to) {
    Wave part = new Wave(to - from);
    part.reset(to - from);
    for (int position = from; position < to; position++) {
      part.add(bundles[position], indexes[position]);
    }
    System.arraycopy(slots, slotStarts[from], part.slots, 0, part.accesses());
    part.anyLate = anyLate;
    part.held = held;
    return part;
  }

  /** Takes the outputs of a {@link #part} that has run. */
  public void takeOutputs(Wave part, int from) {
    System.arraycopy(part.outputs, 0, outputs, from, part.size);
    System.arraycopy(part.statuses, 0, statuses, from, part.size);
  }

  public HeldBytes held() {
    return held;
  }

  public void countOutputsIn(HeldBytes budget) {
    held = budget;
  }

  /** Tells whether the wave has begun, and some of it has yet to run. */
  public boolean isPaused() {
    return paused;
  }

  /** Returns how many of its first transactions have had their outputs emitted. */
  public int emitted() {
    return emitted;
  }

  /** Returns the first position from {@link #emitted} on that has yet to run, or the size. */
  public int endOfRan() {
    int end = paused || held.isSpent() ? emitted : size;
    while (end < size && hasRun(end)) {
      end++;
    }
    return end;
  }

  public boolean hasRun(int position) {
    return outputs[position] != null;
  }

  /** Lets go of the outputs up to a position, and pauses the wave unless those are all. */
  public void markEmitted(int end) {
    paused = end < size;
    if (paused) {
      Arrays.fill(outputs, emitted, end, null);
    }
    emitted = end;
  }

  /**
   * Says that the wave is one transaction, which may find that rows it needs are on another shard.
   *
   * @param finder null unless it declares nothing
   */
  public void markTentative(@Nullable RowFinder finder) {
    tentative = true;
    this.finder = finder;
  }

  public @Nullable RowFinder finder() {
    return finder;
  }

  public boolean isTentative() {
    return tentative;
  }

  public boolean hasLateEvents() {
    return anyLate;
  }

  /** Returns the number of the transaction's first access. The others follow, key by key. */
  public int firstAccess(int position) {
    return slotStarts[position];
  }

  /** Returns the place of one of a transaction's accesses among the keys of its bundle. */
  public int keyOf(int position, int access) {
    return bundles[position].firstKey(indexes[position]) + access - slotStarts[position];
  }

  /** Returns a rough measure of what a transaction costs: its accesses, and at least one. */
  public int workOf(int position) {
    return Math.max(1, slotStarts[position + 1] - slotStarts[position]);
  }

  public boolean isWrite(int position, int access) {
    return bundles[position].keys().isWrite(keyOf(position, access));
  }

  public int tableOf(int position, int access) {
    return bundles[position].keys().table(keyOf(position, access));
  }

  public int slot(int access) {
    return slots[access];
  }

  /** Returns the slots of all accesses, which nobody may change while the wave runs. */
  public int[] slots() {
    return slots;
  }

  public void setSlot(int access, int slot) {
    slots[access] = slot;
  }

  /** Returns the record to emit for a transaction that has run, or its effects if it has more. */
  public Object output(int position) {
    return requireNonNull(outputs[position]);
  }

  public Outcome.Status status(int position) {
    return STATUSES[statuses[position]];
  }

  @SuppressWarnings("EnumOrdinal") // Never stored.
  public void setOutput(int position, Outcome.Status status, Object output) {
    statuses[position] = (byte) status.ordinal();
    outputs[position] = output;
  }
}
