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
    this(keys, KeyHeads.of(keys, 0), values, sizes, lengthOf(keys) + sum(sizes), number);
  }

  private Leaf(byte[][] keys, long[] heads, Object[] values, int[] sizes, long bytes, long number) {
    super(keys, heads, bytes, number);
    this.values = values;
    this.sizes = sizes;
  }

  static Leaf empty() {
    return new Leaf(new byte[0][], new Object[0], new int[0], UNNUMBERED);
  }

  /** Returns what is held for a row, or null. */
  @Nullable Object get(byte[] key) {
    int at = KeyHeads.search(heads, keys, 0, key);
    return at < 0 ? null : values[at];
  }

  /** Returns the page with a row set, or with null removed. It may be empty, or too large. */
  Leaf with(byte[] key, @Nullable Object value, int size) {
    int at = KeyHeads.search(heads, keys, 0, key);
    if (value == null) {
      return at < 0 ? this : without(at);
    }
    return at < 0 ? inserting(~at, key, value, size) : replacing(at, value, size);
  }

  @Override
  Leaf part(int from, int to, long partsNumber) {
    return new Leaf(
        Arrays.copyOfRange(keys, from, to),
        Arrays.copyOfRange(values, from, to),
        Arrays.copyOfRange(sizes, from, to),
        partsNumber);
  }

  private Leaf without(int at) {
    return new Leaf(
        resized(keys, at, -1),
        KeyHeads.afterRemoval(heads, at),
        resized(values, at, -1),
        resized(sizes, at, -1),
        bytes - keys[at].length - sizes[at],
        number);
  }

  private Leaf inserting(int at, byte[] key, Object value, int size) {
    byte[][] moreKeys = resized(keys, at, 1);
    moreKeys[at] = key;
    Leaf changed =
        new Leaf(
            moreKeys,
            KeyHeads.afterInsert(heads, moreKeys, 0, at),
            resized(values, at, 1),
            resized(sizes, at, 1),
            bytes + key.length + size,
            number);
    changed.values[at] = value;
    changed.sizes[at] = size;
    return changed;
  }

  private Leaf replacing(int at, Object value, int size) {
    int[] newSizes = sizes;
    if (size != sizes[at]) {
      newSizes = sizes.clone();
      newSizes[at] = size;
    }
    Leaf changed =
        new Leaf(keys, heads, values.clone(), newSizes, bytes + size - sizes[at], number);
    changed.values[at] = value;
    return changed;
  }

  private static long sum(int[] sizes) {
    long sum = 0;
    for (int size : sizes) {
      sum += size;
    }
    return sum;
  }
}
