package io.flinktsp.internal.coprocessor;

/**
 * Waits that an interrupt must not cut short, since what follows frees what a thread still uses.
 */
public final class Uninterruptibly {
  private Uninterruptibly() {}

  /** Waits to the end, and then passes any interrupt on. */
  public static void await(Wait wait) {
    boolean interrupted = false;
    while (true) {
      try {
        wait.await();
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** A wait that can be repeated. */
  @FunctionalInterface
  public interface Wait {
    void await() throws InterruptedException;
  }
}
