package io.flinktsp.internal.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A page of rows. */
final class Leaf extends Page {
  /** Each is an object or, in a page that was read from the state, still {@link Serialized}. */
  final Object[] values;

  final int[] sizes;

  /** A value that is deserialized only if it is used, and that is written back as it is. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Serialized(byte[] bytes) {}

  Leaf(byte[][] keys, Object[] values, int[] sizes, long number) {
    this(keys, values, sizes, lengthOf(keys) + sum(sizes), number);
  }

  private Leaf(byte[][] keys, Object[] values, int[] sizes, long bytes, long number) {
    super(keys, bytes, number);
    this.values = values;
    this.sizes = sizes;
  }

  static Leaf empty() {
    return new Leaf(new byte[0][], new Object[0], new int[0], UNNUMBERED);
  }

  /** Returns the page with a row set, or with null removed. It may be empty, or too large. */
  Leaf with(byte[] key, @Nullable Object value, int size) {
    int at = ceiling(key, 0);
    boolean exists = isAt(at, key);
    if (value == null) {
      return exists
          ? new Leaf(
              resized(keys, at, -1),
              resized(values, at, -1),
              resized(sizes, at, -1),
              bytes - key.length - sizes[at],
              number)
          : this;
    }
    Leaf changed =
        exists
            ? new Leaf(
                keys,
                values.clone(),
                size == sizes[at] ? sizes : sizes.clone(),
                bytes + size - sizes[at],
                number)
            : new Leaf(
                resized(keys, at, 1),
                resized(values, at, 1),
                resized(sizes, at, 1),
                bytes + key.length + size,
                number);
    // An array that is shared with this page has the right item already.
    if (changed.keys != keys) {
      changed.keys[at] = key;
    }
    if (changed.sizes != sizes) {
      changed.sizes[at] = size;
    }
    changed.values[at] = value;
    return changed;
  }

  @Override
  Leaf part(int from, int to, long partsNumber) {
    return new Leaf(
        Arrays.copyOfRange(keys, from, to),
        Arrays.copyOfRange(values, from, to),
        Arrays.copyOfRange(sizes, from, to),
        partsNumber);
  }

  private static long sum(int[] sizes) {
    long sum = 0;
    for (int size : sizes) {
      sum += size;
    }
    return sum;
  }
}
