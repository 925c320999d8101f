package io.flinktsp.internal.route;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;

/**
 * Fixes the home of the transactions that belong on one shard, and leaves the rest to another
 * policy. A transaction that can schedule, or write a row whose expiry acts, has to run on shard 0,
 * which keeps all timers. One that opens a partition should run at its owner, or each range would
 * have to be fetched from there.
 */
public final class Anchoring implements HomePolicy {
  private static final int NONE = -1;

  private final HomePolicy others;
  private final Flows flows;
  private final boolean schedules;

  /**
   * Whether shard 0 has to see each bundle's latest event, to know where timers that could go on
   * for ever stop.
   */
  private final boolean tellsTime;

  private Anchoring(HomePolicy others, Flows flows, boolean schedules) {
    this.others = others;
    this.flows = flows;
    this.schedules = schedules;
    tellsTime = flows.hasCycles();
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
      homes[index] =
          setsDeadlines(bundle, index) ? 0 : anchor == NONE ? homes[index] : owners[anchor];
    }
    if (tellsTime && homes.length > 0) {
      homes[homes.length - 1] = 0;
    }
    return homes;
  }

  private boolean setsDeadlines(Bundle bundle, int index) {
    DeclaredKeys keys = bundle.keys();
    for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
      if (flows.actsOnExpiry(keys.table(key)) && keys.isWrite(key)) {
        return true;
      }
    }
    return false;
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
