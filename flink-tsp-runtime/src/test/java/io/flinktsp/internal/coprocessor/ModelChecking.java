package io.flinktsp.internal.coprocessor;

import org.jetbrains.lincheck.Lincheck;

/** Has Lincheck try interleavings of a scenario's threads. It reports a hang as a failure. */
public final class ModelChecking {
  private ModelChecking() {}

  /** Tries so many interleavings, unless the system property {@code interleavings} says more. */
  public static void check(int interleavings, Step scenario) {
    Lincheck.runConcurrentTest(
        Math.max(interleavings, Integer.getInteger("interleavings", 0)), scenario::runUnchecked);
  }

  public static Thread start(Step step) {
    Thread thread = new Thread(step::runUnchecked);
    thread.start();
    return thread;
  }

  /** Unlike AssertJ, gives the checker nothing more to interleave. */
  public static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  /** A part of a scenario. */
  public interface Step {
    void run() throws Exception;

    default void runUnchecked() {
      try {
        run();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }
  }
}
