package io.flinktsp.internal.coprocessor;

/**
 * Where the seats of one piece of {@link Coprocessor.Work} are on the machine, and so which of them
 * should run what. It decides only the speed. Any thread may call it, and it never blocks.
 */
public interface Seating {
  /** Returns the seat that should run a row's chain. A row keeps its node from wave to wave. */
  int homeOf(int rowHash);

  /** Returns all other seats, nearest first. Nobody changes the array. */
  int[] neighboursOf(int seat);

  /**
   * Tells whether a seat may take work whose home is another seat that is at work. What belongs to
   * a seat that has not come, as a helper need not, may be taken by anyone.
   */
  boolean mayHelp(int seat, int home);
}
