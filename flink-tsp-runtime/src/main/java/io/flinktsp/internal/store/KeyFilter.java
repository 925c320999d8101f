package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;

/** A Bloom filter of row codes. All bits of one code are in one word, so a look costs one miss. */
final class KeyFilter {
  /** With so many, about one look in a hundred is a false alarm. */
  private static final int BITS_PER_KEY = 12;

  private static final int PROBES = 4;
  private static final int LEAST_WORDS = 1024;

  private final long[] words;

  /** A filter with more keys than it has room for only raises more false alarms. */
  KeyFilter(long keys, long mostBytes) {
    long wanted = Math.min(keys * BITS_PER_KEY / Long.SIZE, mostBytes / Long.BYTES);
    words = new long[(int) Math.max(LEAST_WORDS, Math.min(wanted, Rows.MAX_ROWS))];
  }

  void add(long code) {
    words[placeOf(code)] |= bitsOf(code);
  }

  boolean mayHold(long code) {
    long bits = bitsOf(code);
    return (words[placeOf(code)] & bits) == bits;
  }

  private int placeOf(long code) {
    return (int) ((Integer.toUnsignedLong(RowKey.hash(code)) * words.length) >>> Integer.SIZE);
  }

  private static long bitsOf(long code) {
    int hash = RowKey.hash(Long.reverse(code) ^ RowKey.hash(code));
    long bits = 0;
    for (int probe = 1; probe <= PROBES; probe++) {
      bits |= 1L << (hash >>> (Integer.SIZE - 6 * probe));
    }
    return bits;
  }
}
