package io.flinktsp.internal.format;

import io.flinktsp.internal.type.VarInts;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Writes many numbers at once: the least, and then each one's distance from it, in as many bytes as
 * the greatest distance needs. No branch depends on a number, and equal numbers take no room.
 */
final class Columns {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Columns() {}

  static void write(long[] numbers, int count, DataOutput out) throws IOException {
    long least = count == 0 ? 0 : numbers[0];
    long most = least;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, numbers[i]);
      most = Math.max(most, numbers[i]);
    }
    int width = writeRange(least, most, out);
    if (width > 0) {
      // Each word overwrites the unused bytes of the one before.
      byte[] bytes = new byte[count * width + Long.BYTES];
      for (int i = 0; i < count; i++) {
        WORDS.set(bytes, i * width, numbers[i] - least);
      }
      out.write(bytes, 0, count * width);
    }
  }

  static void write(int[] numbers, int count, DataOutput out) throws IOException {
    int least = count == 0 ? 0 : numbers[0];
    int most = least;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, numbers[i]);
      most = Math.max(most, numbers[i]);
    }
    int width = writeRange(least, most, out);
    if (width > 0) {
      byte[] bytes = new byte[count * width + Long.BYTES];
      for (int i = 0; i < count; i++) {
        WORDS.set(bytes, i * width, (long) numbers[i] - least);
      }
      out.write(bytes, 0, count * width);
    }
  }

  static long[] readLongs(int count, DataInput in) throws IOException {
    long least = VarInts.read(in);
    int width = in.readByte();
    byte[] bytes = readBytes(count * width, in);
    long[] numbers = new long[count];
    long mask = maskOf(width);
    for (int i = 0; i < count; i++) {
      numbers[i] = least + ((long) WORDS.get(bytes, i * width) & mask);
    }
    return numbers;
  }

  static int[] readInts(int count, DataInput in) throws IOException {
    long least = VarInts.read(in);
    int width = in.readByte();
    byte[] bytes = readBytes(count * width, in);
    int[] numbers = new int[count];
    long mask = maskOf(width);
    for (int i = 0; i < count; i++) {
      numbers[i] = (int) (least + ((long) WORDS.get(bytes, i * width) & mask));
    }
    return numbers;
  }

  /** Returns the bytes that each number takes. The distance is unsigned, so it cannot overflow. */
  private static int writeRange(long least, long most, DataOutput out) throws IOException {
    int width = Long.BYTES - Long.numberOfLeadingZeros(most - least) / Byte.SIZE;
    VarInts.write(least, out);
    out.writeByte(width);
    return width;
  }

  private static byte[] readBytes(int length, DataInput in) throws IOException {
    byte[] bytes = new byte[length + Long.BYTES];
    in.readFully(bytes, 0, length);
    return bytes;
  }

  private static long maskOf(int width) {
    return width == Long.BYTES ? -1 : (1L << (Byte.SIZE * width)) - 1;
  }
}
