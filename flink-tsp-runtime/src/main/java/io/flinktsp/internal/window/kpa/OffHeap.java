package io.flinktsp.internal.window.kpa;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes native memory, unchecked. Numbers are little-endian everywhere, since records
 * are stored as they lie here.
 *
 * <p>On Java 17 only {@code sun.misc.Unsafe} does this at the speed of an array without a JVM flag.
 * Naming it draws a warning that cannot be suppressed, so it is called through constant method
 * handles, which compile to the same instructions.
 */
final class OffHeap {
  private static final Object UNSAFE = findUnsafe();
  private static final MethodHandle ALLOCATE = find("allocateMemory", long.class, long.class);
  private static final MethodHandle FREE = find("freeMemory", void.class, long.class);
  private static final MethodHandle GET_LONG = find("getLong", long.class, long.class);
  private static final MethodHandle PUT_LONG = find("putLong", void.class, long.class, long.class);
  private static final MethodHandle GET_INT = find("getInt", int.class, long.class);
  private static final MethodHandle GET_BYTE = find("getByte", byte.class, long.class);
  private static final MethodHandle COPY =
      find(
          "copyMemory", void.class, Object.class, long.class, Object.class, long.class, long.class);
  private static final long FIRST_BYTE = firstByteOfArrays();
  private static final boolean SWAPS = ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN);

  private OffHeap() {}

  static long allocate(long bytes) {
    try {
      return (long) ALLOCATE.invokeExact(bytes);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void free(long address) {
    try {
      FREE.invokeExact(address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static long getLong(long address) {
    try {
      long value = (long) GET_LONG.invokeExact(address);
      return SWAPS ? Long.reverseBytes(value) : value;
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void putLong(long address, long value) {
    try {
      long ordered = SWAPS ? Long.reverseBytes(value) : value;
      PUT_LONG.invokeExact(address, ordered);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static int getInt(long address) {
    try {
      int value = (int) GET_INT.invokeExact(address);
      return SWAPS ? Integer.reverseBytes(value) : value;
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static byte getByte(long address) {
    try {
      return (byte) GET_BYTE.invokeExact(address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void copy(long from, long to, long bytes) {
    move(null, from, null, to, bytes);
  }

  static void copy(byte[] from, int offset, long to, int bytes) {
    Objects.checkFromIndexSize(offset, bytes, from.length);
    move(from, FIRST_BYTE + offset, null, to, bytes);
  }

  static void copy(long from, byte[] to, int offset, int bytes) {
    Objects.checkFromIndexSize(offset, bytes, to.length);
    move(null, from, to, FIRST_BYTE + offset, bytes);
  }

  private static void move(
      @Nullable Object fromArray, long from, @Nullable Object toArray, long to, long bytes) {
    try {
      COPY.invokeExact(fromArray, from, toArray, to, bytes);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static long firstByteOfArrays() {
    try {
      return (int) find("arrayBaseOffset", int.class, Class.class).invokeExact(byte[].class);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static Object findUnsafe() {
    try {
      Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      field.setAccessible(true);
      return field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JVM lacks the module jdk.unsupported", e);
    }
  }

  private static MethodHandle find(String name, Class<?> result, Class<?>... parameters) {
    try {
      return MethodHandles.publicLookup()
          .findVirtual(UNSAFE.getClass(), name, MethodType.methodType(result, parameters))
          .bindTo(UNSAFE);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JVM's sun.misc.Unsafe lacks " + name, e);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
