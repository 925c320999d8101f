package io.flinktsp.internal.key;

import java.util.Arrays;

/**
 * Builds the bytes of one key after another. Whatever a method writes ends by itself, sorts as its
 * argument does, and does not begin with {@link #NULL}.
 */
final class KeyWriter {
  /** Stands for a component that is null, and so sorts before all others. */
  static final int NULL = 0;

  /** Begins a value whose own first byte could be {@link #NULL}. */
  static final int PRESENT = 1;

  // A number's first byte is the number itself plus ZERO, or else says how many bytes follow.
  static final int ZERO = 10;
  static final int MOST_INLINE = 236;

  // In a text, each char is raised by the offset, so that the end sorts before all of them.
  static final int END_OF_TEXT = 1;
  static final int CHAR_OFFSET = 2;

  /** In an array of bytes, follows a zero that is not the end. */
  static final int ESCAPED_ZERO = 0xFF;

  private byte[] bytes = new byte[64];
  private int length;
  private int[] scales = {};
  private int scaleCount;

  void clear() {
    length = 0;
    scaleCount = 0;
  }

  /** Returns the array, which is replaced when it grows. */
  byte[] array() {
    return bytes;
  }

  int length() {
    return length;
  }

  byte[] toBytes() {
    return Arrays.copyOf(bytes, length);
  }

  void writeByte(int value) {
    makeRoom(1);
    bytes[length++] = (byte) value;
  }

  /** Writes the low bytes of a number, the highest first. */
  void writeBits(long bits, int count) {
    for (int shift = Byte.SIZE * (count - 1); shift >= 0; shift -= Byte.SIZE) {
      writeByte((int) (bits >>> shift));
    }
  }

  /** All integer types are written alike, and small numbers take one byte. */
  void writeNumber(long number) {
    if (number >= 0 && number <= MOST_INLINE) {
      writeByte(ZERO + (int) number);
      return;
    }
    long magnitude = number < 0 ? ~number : number;
    int count = Math.max(1, Long.BYTES - Long.numberOfLeadingZeros(magnitude) / Byte.SIZE);
    writeByte(number < 0 ? ZERO - count : ZERO + MOST_INLINE + count);
    writeBits(number, count);
  }

  /** Goes char by char, as {@link String#compareTo} does, and so keeps unpaired surrogates too. */
  void writeText(String text) {
    makeRoom(text.length());
    byte[] target = bytes;
    int start = length;
    int next = 0;
    for (int raised; next < text.length() && (raised = text.charAt(next) + CHAR_OFFSET) < 0x80; ) {
      target[start + next++] = (byte) raised;
    }
    length += next;
    for (; next < text.length(); next++) {
      writeChar(text.charAt(next));
    }
    writeByte(END_OF_TEXT);
  }

  /** Writes bytes that sort as unsigned ones. */
  void writeBytes(byte[] source, int count) {
    writeByte(PRESENT);
    for (int i = 0; i < count; i++) {
      writeByte(source[i]);
      if (source[i] == 0) {
        writeByte(ESCAPED_ZERO);
      }
    }
    writeBits(0, 2);
  }

  /** Notes a decimal's scale, for {@link #writeScales}. */
  void deferScale(int scale) {
    if (scaleCount == scales.length) {
      scales = Arrays.copyOf(scales, 2 * scaleCount + 2);
    }
    scales[scaleCount++] = scale;
  }

  /**
   * Ends a key with the scales of its decimals, the first one last. Behind all components, they
   * keep 1.0 and 1.00 apart and still let both sort as the one number that they are.
   */
  void writeScales() {
    while (scaleCount > 0) {
      writeBits(scales[--scaleCount] ^ Integer.MIN_VALUE, Integer.BYTES);
    }
  }

  private void writeChar(char next) {
    int raised = next + CHAR_OFFSET;
    if (raised < 0x80) {
      writeByte(raised);
    } else if (raised < 0x4000) {
      writeBits(0x8000 | raised, 2);
    } else {
      writeBits(0xC00000 | raised, 3);
    }
  }

  private void makeRoom(int count) {
    if (count > bytes.length - length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * length, length + count));
    }
  }
}
