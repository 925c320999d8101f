package io.flinktsp.internal.window;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Bytes on the heap that grow as rows are written, little-endian as in a record bundle. */
final class RowBuffer {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes;
  private int length;

  RowBuffer(int capacity) {
    bytes = new byte[capacity];
  }

  /** Returns the array, which is replaced when the buffer grows. */
  byte[] array() {
    return bytes;
  }

  int length() {
    return length;
  }

  void clear() {
    length = 0;
  }

  void putLong(long value) {
    int at = extend(Long.BYTES);
    LONGS.set(bytes, at, value);
  }

  void putInt(int value) {
    int at = extend(Integer.BYTES);
    INTS.set(bytes, at, value);
  }

  void put(byte[] source, int from, int count) {
    int at = extend(count);
    System.arraycopy(source, from, bytes, at, count);
  }

  long getLong(int at) {
    return (long) LONGS.get(bytes, at);
  }

  int getInt(int at) {
    return (int) INTS.get(bytes, at);
  }

  void setLong(int at, long value) {
    LONGS.set(bytes, at, value);
  }

  /** Adds so many bytes for the caller to fill, and returns where they start. */
  int extend(int count) {
    int at = length;
    if (count > bytes.length - at) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(at, count), 2 * bytes.length));
    }
    length = at + count;
    return at;
  }
}
