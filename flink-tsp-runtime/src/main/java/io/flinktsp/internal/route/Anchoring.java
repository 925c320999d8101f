package io.flinktsp.internal.route;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;

/**
 * Fixes the home of the transactions that belong on one shard, and leaves the rest to another
 * policy. A transaction that can schedule has to run on shard 0, which numbers all follow-ups. One
 * that opens a partition should run at its owner, or each range would have to be fetched from
 * there.
 */
public final class Anchoring implements HomePolicy {
  private static final int NONE = -1;

  private final HomePolicy others;
  private final Flows flows;
  private final boolean schedules;

  private Anchoring(HomePolicy others, Flows flows, boolean schedules) {
    this.others = others;
    this.flows = flows;
    this.schedules = schedules;
  }

  /** Returns the policy for the transactions of an input. */
  public static HomePolicy around(HomePolicy others, Flows flows, int input) {
    boolean schedules = flows.lookaheadOf(input) != Flows.ENDLESS;
    return schedules || flows.hasOrderedTables() ? new Anchoring(others, flows, schedules) : others;
  }

  @Override
  public int[] homesOf(Bundle bundle, int[] owners) {
    if (schedules) {
      return new int[bundle.size()];
    }
    int[] homes = others.homesOf(bundle, owners);
    for (int index = 0; index < homes.length; index++) {
      int anchor = anchorOf(bundle, index);
      homes[index] = anchor == NONE ? homes[index] : owners[anchor];
    }
    return homes;
  }

  /** Returns the first partition that is opened for writing, or else the first for reading. */
  private int anchorOf(Bundle bundle, int index) {
    DeclaredKeys keys = bundle.keys();
    int anchor = NONE;
    for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
      if (flows.isOrdered(keys.table(key)) && keys.opensAll(key)) {
        if (keys.isWrite(key)) {
          return key;
        }
        anchor = anchor == NONE ? key : anchor;
      }
    }
    return anchor;
  }
}
