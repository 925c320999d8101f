package io.flinktsp.internal.bundle;

/**
 * When a bundle left its router. This settles the order where timestamps and order keys are equal.
 *
 * @param restores how many restores the bundle has lived through. Clocks may differ after one, so
 *     what was restored always goes first.
 * @param micros the router's clock, forced to rise from bundle to bundle
 * @param router tells the routers of one operator apart
 */
public record Arrival(int restores, long micros, int router) implements Comparable<Arrival> {
  public Arrival afterRestore() {
    return new Arrival(restores + 1, micros, router);
  }

  @Override
  public int compareTo(Arrival other) {
    if (restores != other.restores) {
      return Integer.compare(other.restores, restores);
    }
    return micros != other.micros
        ? Long.compare(micros, other.micros)
        : Integer.compare(router, other.router);
  }
}
