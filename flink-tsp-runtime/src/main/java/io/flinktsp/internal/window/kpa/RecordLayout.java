package io.flinktsp.internal.window.kpa;

/**
 * The shape of a bundle's records: so many 64-bit columns, and then, if there is a tail, a 32-bit
 * length and that many bytes. All numbers are little-endian, and nothing is padded.
 *
 * <p>The methods that take a pointer check nothing. It must come from a KPA that is still open.
 */
public record RecordLayout(int columns, boolean hasTail) {
  public RecordLayout {
    if (columns < 1) {
      throw new IllegalArgumentException("A record needs a column, but has " + columns);
    }
  }

  public static long column(long pointer, int column) {
    return OffHeap.getLong(pointer + (long) column * Long.BYTES);
  }

  /** Returns the size of a record without the bytes of its tail. */
  public int fixedBytes() {
    return columns * Long.BYTES + (hasTail ? Integer.BYTES : 0);
  }

  public int tailBytes(long pointer) {
    return hasTail ? OffHeap.getInt(pointer + (long) columns * Long.BYTES) : 0;
  }

  public int recordBytes(long pointer) {
    return fixedBytes() + tailBytes(pointer);
  }

  public void copyTail(long pointer, byte[] to, int offset) {
    OffHeap.copy(pointer + fixedBytes(), to, offset, tailBytes(pointer));
  }

  /** Returns whether two tails have the same first bytes. Both must be at least that long. */
  public boolean tailsMatch(long first, long second, int bytes) {
    long end = (long) fixedBytes() + bytes;
    long at = fixedBytes();
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      if (OffHeap.getLong(first + at) != OffHeap.getLong(second + at)) {
        return false;
      }
    }
    for (; at < end; at++) {
      if (OffHeap.getByte(first + at) != OffHeap.getByte(second + at)) {
        return false;
      }
    }
    return true;
  }
}
