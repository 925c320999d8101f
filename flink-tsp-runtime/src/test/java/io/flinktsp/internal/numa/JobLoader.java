package io.flinktsp.internal.numa;

import com.sun.jna.Native;
import io.flinktsp.api.TspOptions;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Loads the library and JNA anew, as a TaskManager does for each job. */
public final class JobLoader extends URLClassLoader {
  private final boolean hasJna;
  private volatile boolean askedForJna;

  public JobLoader(boolean hasJna) {
    super(
        Stream.of(TspOptions.class, Machine.class, JobLoader.class, Native.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new),
        new WithoutJob());
    this.hasJna = hasJna;
  }

  /** Calls this loader's own copy of a class. */
  @SuppressWarnings("unchecked") // The copy has the same supertypes.
  public <T> T call(Class<? extends Callable<T>> job, Object... arguments) throws Exception {
    return ((Callable<T>) loadClass(job.getName()).getConstructors()[0].newInstance(arguments))
        .call();
  }

  public boolean askedForJna() {
    return askedForJna;
  }

  /** Collects garbage until the loader is gone, and tells whether it went. */
  public static boolean isCollected(WeakReference<JobLoader> loader) throws InterruptedException {
    // JNA has a finalizer, which must have its turn between two collections.
    for (int round = 0; round < 200 && !loader.refersTo(null); round++) {
      System.gc();
      Thread.sleep(50);
    }
    return loader.refersTo(null);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (name.startsWith("com.sun.jna.")) {
      askedForJna = true;
      if (!hasJna) {
        throw new ClassNotFoundException(name);
      }
    }
    return super.findClass(name);
  }

  private static final class WithoutJob extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith("io.flinktsp.") || name.startsWith("com.sun.jna.")) {
        throw new ClassNotFoundException(name);
      }
      return JobLoader.class.getClassLoader().loadClass(name);
    }
  }
}
