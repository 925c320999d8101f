package io.flinktsp.internal.order;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Transactions of one input, in flat columns. One thread fills it, and nobody changes it
 * afterwards. A router {@linkplain #seal seals} what it has filled, and any other bundle is filled
 * in the serial order.
 */
public final class Bundle implements ShardInput {
  static final long UNWEIGHED = -1;

  private final int input;
  private final DeclaredKeys keys;
  private long[] timestamps;
  private long[] orderKeys;
  private Arrival[] arrivals;

  /** Each transaction's place among those of its arrival, which survives sorting and splitting. */
  private int[] ordinals;

  private @Nullable Object[] events;

  /** The keys of transaction i are those from keyStarts[i] up to keyStarts[i + 1]. */
  private int[] keyStarts;

  private int size;

  /**
   * What the events take on the heap. It is set once the bundle is full, by whoever first needs it.
   */
  private long eventBytes = UNWEIGHED;

  /** The same for the declared keys. */
  private long keyBytes = UNWEIGHED;

  /**
   * Equally many for each transaction. They are set before the shard accepts the bundle, if at all.
   */
  private @Nullable DeclaredKeys predictedKeys;

  private int predictedPerTransaction;

  public Bundle(int input, int capacity, int keyCapacity) {
    this.input = input;
    keys = new DeclaredKeys(keyCapacity);
    timestamps = new long[capacity];
    orderKeys = new long[capacity];
    arrivals = new Arrival[capacity];
    ordinals = new int[capacity];
    events = new Object[capacity];
    keyStarts = new int[capacity + 1];
  }

  /** Takes over arrays that are full and in the serial order. */
  public Bundle(int input, DeclaredKeys keys, Flat flat) {
    this.input = input;
    this.keys = keys;
    timestamps = flat.timestamps;
    orderKeys = flat.orderKeys;
    arrivals = flat.arrivals;
    ordinals = flat.ordinals;
    keyStarts = flat.keyStarts;
    events = flat.events;
    size = events.length;
  }

  /** Returns the arrays themselves, to be read in bulk. They may be longer than the bundle. */
  public Flat flat() {
    return new Flat(timestamps, orderKeys, arrivals, ordinals, keyStarts, events);
  }

  /**
   * Adds a router's next transaction, whose keys are those added to {@link #keys} since the last.
   */
  public void add(long timestamp, long orderKey, Object event) {
    append(timestamp, orderKey, size, event);
  }

  /** The same for a router that fills several bundles, and numbers their transactions as one. */
  public void add(long timestamp, long orderKey, int ordinal, Object event) {
    append(timestamp, orderKey, ordinal, event);
  }

  /** The same for a transaction that has its place in the order already. */
  public void add(long timestamp, long orderKey, Arrival arrival, int ordinal, Object event) {
    append(timestamp, orderKey, ordinal, event);
    arrivals[size - 1] = arrival;
  }

  private void append(long timestamp, long orderKey, int ordinal, Object event) {
    if (size == timestamps.length) {
      grow();
    }
    timestamps[size] = timestamp;
    orderKeys[size] = orderKey;
    ordinals[size] = ordinal;
    events[size] = event;
    keyStarts[++size] = keys.size();
  }

  /** Adds a transaction of another bundle, with all its keys and the given event. */
  public void add(Bundle from, int index, Object event) {
    addKeys(from, index);
    addInPlaceOf(from, index, event);
  }

  /** Adds a transaction with the place of one in another bundle, and the loose keys. */
  public void addInPlaceOf(Bundle from, int index, Object event) {
    add(
        from.timestamps[index],
        from.orderKeys[index],
        from.arrivals[index],
        from.ordinals[index],
        event);
  }

  private void addKeys(Bundle from, int index) {
    for (int key = from.firstKey(index); key < from.endKey(index); key++) {
      keys.add(from.keys, key);
    }
  }

  /** Tells whether keys were added that no transaction has claimed yet. */
  boolean hasLooseKeys() {
    return keys.size() > keyStarts[size];
  }

  /** Ends the filling, and returns this bundle or, if it was out of order, a sorted copy. */
  public Bundle seal(Arrival arrival) {
    Arrays.fill(arrivals, 0, size, arrival);
    return sorted();
  }

  /** Returns a bundle that holds only the first transaction's place in the order. */
  public Bundle head() {
    Bundle head = new Bundle(input, 1, 0);
    head.addInPlaceOf(this, 0, new Stub(0));
    return head;
  }

  /** Returns the first so many transactions, as late ones that run at the given timestamp. */
  public Bundle postponed(int count, long timestamp) {
    Bundle moved = new Bundle(input, count, keyStarts[count]);
    for (int index = 0; index < count; index++) {
      Object event = event(index);
      boolean plain = !(event instanceof Stub || event instanceof LateEvent);
      moved.addKeys(this, index);
      moved.add(
          timestamp,
          orderKeys[index],
          arrivals[index],
          ordinals[index],
          plain ? new LateEvent(event, timestamps[index]) : event);
    }
    return moved.sorted();
  }

  /** Returns this bundle or, if it is out of order, a sorted copy. */
  public Bundle sorted() {
    for (int index = 1; index < size; index++) {
      if (compare(index - 1, this, index) > 0) {
        return sortedCopy();
      }
    }
    return this;
  }

  /** Compares a transaction of this bundle with one of another by the serial order. */
  public int compare(int index, Bundle other, int otherIndex) {
    int order = Long.compare(timestamps[index], other.timestamps[otherIndex]);
    if (order == 0) {
      order = Long.compare(orderKeys[index], other.orderKeys[otherIndex]);
    }
    if (order == 0) {
      order = arrivals[index].compareTo(other.arrivals[otherIndex]);
    }
    return order != 0 ? order : Integer.compare(ordinals[index], other.ordinals[otherIndex]);
  }

  long eventBytes() {
    return eventBytes;
  }

  public void setEventBytes(long bytes) {
    eventBytes = bytes;
  }

  long keyBytes() {
    return keyBytes;
  }

  void setKeyBytes(long bytes) {
    keyBytes = bytes;
  }

  @Override
  public int input() {
    return input;
  }

  public Arrival arrival(int index) {
    return arrivals[index];
  }

  public int size() {
    return size;
  }

  public long timestamp(int index) {
    return timestamps[index];
  }

  /** Returns how many transactions of a sorted bundle are at or below the timestamp. */
  public int countUpTo(long timestamp) {
    int low = 0;
    for (int high = size; low < high; ) {
      int middle = (low + high) >>> 1;
      if (timestamps[middle] <= timestamp) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  public long orderKey(int index) {
    return orderKeys[index];
  }

  public int ordinal(int index) {
    return ordinals[index];
  }

  /** Returns the event, a {@link LateEvent} or a {@link Stub}. */
  public Object event(int index) {
    return requireNonNull(events[index]);
  }

  public DeclaredKeys keys() {
    return keys;
  }

  /**
   * Returns keys that the transactions have not declared and are likely to use, if any are known.
   */
  public @Nullable DeclaredKeys predictedKeys() {
    return predictedKeys;
  }

  public void setPredictedKeys(DeclaredKeys likely) {
    predictedKeys = likely;
    predictedPerTransaction = likely.size() / Math.max(1, size);
  }

  /** Returns where a transaction's predicted keys begin, and so where those of the last one end. */
  public int firstPredicted(int index) {
    return index * predictedPerTransaction;
  }

  public int firstKey(int index) {
    return keyStarts[index];
  }

  /** Returns the position just after the transaction's last key. */
  public int endKey(int index) {
    return keyStarts[index + 1];
  }

  private Bundle sortedCopy() {
    Bundle sorted = new Bundle(input, size, keys.size());

    for (int index : MergeSort.order(size, (a, b) -> compare(a, this, b))) {
      sorted.add(this, index, event(index));
    }
    return sorted;
  }

  private void grow() {
    int capacity = 2 * size + 8;
    timestamps = Arrays.copyOf(timestamps, capacity);
    orderKeys = Arrays.copyOf(orderKeys, capacity);
    arrivals = Arrays.copyOf(arrivals, capacity);
    ordinals = Arrays.copyOf(ordinals, capacity);
    events = Arrays.copyOf(events, capacity);
    keyStarts = Arrays.copyOf(keyStarts, capacity + 1);
  }

  /** The columns of a bundle's transactions. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Flat(
      long[] timestamps,
      long[] orderKeys,
      Arrival[] arrivals,
      int[] ordinals,
      int[] keyStarts,
      @Nullable Object[] events) {}
}
