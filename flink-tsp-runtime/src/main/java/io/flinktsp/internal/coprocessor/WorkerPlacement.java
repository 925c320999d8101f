package io.flinktsp.internal.coprocessor;

/**
 * Where the workers of one piece of {@link Coprocessor.Work} are on the machine, and so which of
 * them should run what. It decides only the speed. Any thread may call it, and it never blocks.
 */
public interface WorkerPlacement {
  /** Returns the worker that should run a row's chain. A row keeps its node from wave to wave. */
  int homeOf(int rowHash);

  /** Returns all other workers, nearest first. Nobody changes the array. */
  int[] neighboursOf(int worker);

  /**
   * Tells whether a worker may take work whose home is another worker that is at work. What belongs
   * to a worker that has not come, as a helper need not, may be taken by anyone.
   */
  boolean mayHelp(int worker, int home);
}
