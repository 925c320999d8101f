package io.flinktsp.internal.numa;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.lang.reflect.Method;

/**
 * A function of the C library. This is the only class that touches JNA.
 *
 * <p>It finds functions through two of JNA's package-private methods, because each public way holds
 * on to the job's class loader: {@code Native.register} for good, and {@code NativeLibrary} through
 * a cleaner thread that outlives it. This way there is nothing to close.
 */
final class NativeFunction {
  private static final int DEFAULT_FLAGS = -1;

  private final String name;
  private final Function function;

  NativeFunction(String name) throws ReflectiveOperationException {
    this.name = name;
    Method open = Native.class.getDeclaredMethod("open", String.class, int.class);
    Method findSymbol = Native.class.getDeclaredMethod("findSymbol", long.class, String.class);
    open.setAccessible(true);
    findSymbol.setAccessible(true);
    Object process = open.invoke(null, null, DEFAULT_FLAGS);
    function = Function.getFunction(new Pointer((Long) findSymbol.invoke(null, process, name)));
  }

  /** Calls a function that returns an {@code int}, which is -1 if it fails. */
  int callInt(Object... arguments) throws IOException {
    return (int) checked(function.invokeInt(arguments));
  }

  /** Calls a function that returns a {@code long} or a pointer, which is -1 if it fails. */
  long callLong(Object... arguments) throws IOException {
    return checked(function.invokeLong(arguments));
  }

  private long checked(long result) throws IOException {
    if (result == -1) {
      throw new IOException(name + " failed with errno " + Native.getLastError());
    }
    return result;
  }
}
