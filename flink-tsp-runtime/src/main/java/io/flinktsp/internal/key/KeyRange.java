package io.flinktsp.internal.key;

import java.util.Arrays;

/** The encoded keys from one sequence of bytes up to, and without, another. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record KeyRange(byte[] from, byte[] to) {
  /** No key begins with the greatest byte. */
  public static final KeyRange ALL = new KeyRange(new byte[0], new byte[] {-1});

  public static KeyRange only(byte[] key) {
    return new KeyRange(key, Arrays.copyOf(key, key.length + 1));
  }

  public static KeyRange withPrefix(byte[] prefix) {
    for (int last = prefix.length - 1; last >= 0; last--) {
      if (prefix[last] != -1) {
        byte[] end = Arrays.copyOf(prefix, last + 1);
        end[last]++;
        return new KeyRange(prefix, end);
      }
    }
    return new KeyRange(prefix, ALL.to);
  }

  public static int compare(byte[] first, byte[] second) {
    return Arrays.compareUnsigned(first, second);
  }

  public boolean isEmpty() {
    return compare(from, to) >= 0;
  }

  public boolean contains(byte[] key) {
    return compare(from, key) <= 0 && compare(key, to) < 0;
  }

  public KeyRange startingAt(byte[] bound) {
    return compare(bound, from) > 0 ? new KeyRange(bound, to) : this;
  }

  public KeyRange endingAt(byte[] bound) {
    return compare(bound, to) < 0 ? new KeyRange(from, bound) : this;
  }

  /**
   * Returns what a walk in the given direction has left of this range once it has passed another.
   */
  public KeyRange beyond(KeyRange passed, boolean descending) {
    return descending ? endingAt(passed.from) : startingAt(passed.to);
  }

  /**
   * Returns what a walk in the given direction has seen of this range once it has passed another.
   */
  public KeyRange through(KeyRange passed, boolean descending) {
    return descending ? startingAt(passed.from) : endingAt(passed.to);
  }
}
