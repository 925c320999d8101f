package io.flinktsp.internal.route;

import io.flinktsp.internal.order.Bundle;

/**
 * Picks the shard that runs each transaction. Any choice that {@link Anchoring} lets stand is
 * right; it decides only the speed.
 */
@FunctionalInterface
public interface HomePolicy {
  /** Returns the home of each of the bundle's transactions, given the owner of each of its keys. */
  int[] homesOf(Bundle bundle, int[] owners);
}
