package io.flinktsp.internal.bundle;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Transactions of one input, in flat columns. One thread fills and {@linkplain #seal seals} it, and
 * nobody changes it afterwards. A sealed bundle is in the serial order.
 */
public final class Bundle implements ShardInput {
  private static final Arrival UNSEALED = new Arrival(0, 0, 0);

  private final int input;
  private final DeclaredKeys keys;
  private long[] timestamps;
  private long[] orderKeys;

  /** Each transaction's place in its router's bundle, which survives sorting and splitting. */
  private int[] ordinals;

  private @Nullable Object[] events;

  /** The keys of transaction i are those from keyStarts[i] up to keyStarts[i + 1]. */
  private int[] keyStarts;

  private int size;
  private Arrival arrival = UNSEALED;

  public Bundle(int input, int capacity, int keyCapacity) {
    this.input = input;
    keys = new DeclaredKeys(keyCapacity);
    timestamps = new long[capacity];
    orderKeys = new long[capacity];
    ordinals = new int[capacity];
    events = new Object[capacity];
    keyStarts = new int[capacity + 1];
  }

  /** Adds a transaction whose keys are those added to {@link #keys} since the one before. */
  public void add(long timestamp, long orderKey, int ordinal, @Nullable Object event) {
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
  public void add(Bundle from, int index, @Nullable Object event) {
    for (int key = from.firstKey(index); key < from.endKey(index); key++) {
      keys.add(from.keys, key);
    }
    add(from.timestamps[index], from.orderKeys[index], from.ordinals[index], event);
  }

  /** Tells whether keys were added that no transaction has claimed yet. */
  boolean hasLooseKeys() {
    return keys.size() > keyStarts[size];
  }

  /** Ends the filling, and returns this bundle or, if it was out of order, a sorted copy. */
  public Bundle seal(Arrival arrival) {
    this.arrival = arrival;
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
    if (order == 0 && other != this) {
      order = arrival.compareTo(other.arrival);
    }
    return order != 0 ? order : Integer.compare(ordinals[index], other.ordinals[otherIndex]);
  }

  @Override
  public int input() {
    return input;
  }

  public Arrival arrival() {
    return arrival;
  }

  public int size() {
    return size;
  }

  public long timestamp(int index) {
    return timestamps[index];
  }

  public long orderKey(int index) {
    return orderKeys[index];
  }

  public int ordinal(int index) {
    return ordinals[index];
  }

  /** Returns the event, or a {@link Stub}. */
  public Object event(int index) {
    return requireNonNull(events[index]);
  }

  public DeclaredKeys keys() {
    return keys;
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
    sorted.arrival = arrival;
    for (int index : MergeSort.order(size, (a, b) -> compare(a, this, b))) {
      sorted.add(this, index, events[index]);
    }
    return sorted;
  }

  private void grow() {
    int capacity = 2 * size + 8;
    timestamps = Arrays.copyOf(timestamps, capacity);
    orderKeys = Arrays.copyOf(orderKeys, capacity);
    ordinals = Arrays.copyOf(ordinals, capacity);
    events = Arrays.copyOf(events, capacity);
    keyStarts = Arrays.copyOf(keyStarts, capacity + 1);
  }
}
