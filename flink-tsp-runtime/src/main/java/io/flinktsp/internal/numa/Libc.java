package io.flinktsp.internal.numa;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;

/** The way to {@link NativeFunction}, which cannot even be loaded where JNA is missing. */
final class Libc {
  private Libc() {}

  static NativeFunction find(String name) throws IOException {
    if (!"Linux".equals(System.getProperty("os.name"))
        || !"64".equals(System.getProperty("sun.arch.data.model"))) {
      throw new IOException("this is not 64-bit Linux");
    }
    try {
      return new NativeFunction(name);
    } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new IOException("JNA is missing or cannot call " + name + " (" + cause + ")", e);
    }
  }
}
