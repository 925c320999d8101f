package io.flinktsp.internal.key;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** Reads one key that a {@link KeyWriter} made. */
final class KeyReader {
  private static final int NO_SCALES = -1;
  private static final int SHOWN_SCALE = 9;

  private final byte[] bytes;
  private int position;

  /** Where the scales that have not been taken end. */
  private int end;

  KeyReader(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    position = from;
    end = to;
  }

  /** Returns a reader of leading components, which shows a decimal with some fixed scale. */
  static KeyReader withoutScales(byte[] prefix) {
    return new KeyReader(prefix, 0, NO_SCALES);
  }

  int position() {
    return position;
  }

  int readByte() {
    return bytes[position++] & 0xFF;
  }

  /** Passes over a component that is null, and tells whether it was. */
  boolean skipNull() {
    boolean isNull = bytes[position] == KeyWriter.NULL;
    position += isNull ? 1 : 0;
    return isNull;
  }

  long readNumber() {
    int first = readByte() - KeyWriter.ZERO;
    if (first < 0) {
      return append(-1, -first);
    }
    return first <= KeyWriter.MOST_INLINE ? first : append(0, first - KeyWriter.MOST_INLINE);
  }

  int readInt() {
    return (int) readNumber();
  }

  String readText() {
    StringBuilder text = new StringBuilder();
    for (int first = readByte(); first != KeyWriter.END_OF_TEXT; first = readByte()) {
      long raised = first < 0x80 ? first : append(first & 0x3F, first < 0xC0 ? 1 : 2);
      text.append((char) (raised - KeyWriter.CHAR_OFFSET));
    }
    return text.toString();
  }

  byte[] readBytes() {
    ByteArrayOutputStream read = new ByteArrayOutputStream();
    position++;
    for (int next = readByte(); next != 0 || readByte() != 0; next = readByte()) {
      read.write(next);
    }
    return read.toByteArray();
  }

  /** Returns the scale of the decimal that was read last. */
  int takeScale() {
    if (end == NO_SCALES) {
      return SHOWN_SCALE;
    }
    end -= Integer.BYTES;
    return ByteBuffer.wrap(bytes).getInt(end) ^ Integer.MIN_VALUE;
  }

  private long append(long high, int count) {
    long bits = high;
    for (int i = 0; i < count; i++) {
      bits = bits << Byte.SIZE | readByte();
    }
    return bits;
  }
}
