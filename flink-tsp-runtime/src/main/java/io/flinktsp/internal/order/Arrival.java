package io.flinktsp.internal.order;

/**
 * When a bundle left its router. This settles the order where timestamps and order keys are equal.
 *
 * @param restores how many restores the bundle has lived through. Clocks may differ after one, so
 *     what was restored always goes first.
 * @param micros the router's clock, forced to rise from bundle to bundle
 * @param router tells the routers of one operator apart
 */
public record Arrival(int restores, long micros, int router) implements Comparable<Arrival> {
  private static final int NO_ROUTER = -1;
  private static final int IN_PARTITION = -2;

  /**
   * Returns the arrival of follow-ups, which are numbered as they are scheduled. They also have the
   * highest order key, and so come last in their timestamp.
   */
  public static Arrival ofFollowUps(long number) {
    return new Arrival(0, number, NO_ROUTER);
  }

  /**
   * Returns the arrival of a partition's follow-ups, which come after all others. Those of
   * different partitions share no row, and go by their codes so that a change stream has one order.
   */
  public static Arrival ofFollowUpsIn(long partitionCode) {
    return new Arrival(0, partitionCode, IN_PARTITION);
  }

  public boolean isFollowUp() {
    return router < 0;
  }

  public boolean isInPartition() {
    return router == IN_PARTITION;
  }

  public Arrival afterRestore() {
    return new Arrival(restores + 1, micros, router);
  }

  @Override
  public int compareTo(Arrival other) {
    if ((isFollowUp() || other.isFollowUp()) && router != other.router) {
      return Integer.compare(other.router, router);
    }
    if (restores != other.restores) {
      return Integer.compare(other.restores, restores);
    }
    return micros != other.micros
        ? Long.compare(micros, other.micros)
        : Integer.compare(router, other.router);
  }
}
