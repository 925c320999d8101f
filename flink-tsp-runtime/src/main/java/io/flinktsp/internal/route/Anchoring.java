package io.flinktsp.internal.route;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.store.SortedRows;

/**
 * Makes shard 0 the home of what belongs there, and leaves the rest to another policy. A
 * transaction that can schedule has to run there, as that shard numbers all follow-ups. One that
 * uses an unpartitioned table should, or the whole table would be lent.
 */
public final class Anchoring implements HomePolicy {
  private final HomePolicy others;
  private final boolean schedules;

  private Anchoring(HomePolicy others, boolean schedules) {
    this.others = others;
    this.schedules = schedules;
  }

  /** Returns the policy for the routers of an input. */
  public static HomePolicy around(HomePolicy others, Flows flows, int input) {
    return flows.isPlain()
        ? others
        : new Anchoring(others, flows.lookaheadOf(input) != Flows.ENDLESS);
  }

  @Override
  public int[] homesOf(Bundle bundle, int[] owners) {
    if (schedules) {
      return new int[bundle.size()];
    }
    int[] homes = others.homesOf(bundle, owners);
    for (int index = 0; index < homes.length; index++) {
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        if (bundle.keys().code(key) == SortedRows.WHOLE.code()) {
          homes[index] = 0;
        }
      }
    }
    return homes;
  }
}
