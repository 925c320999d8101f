package io.flinktsp.internal.route;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;

/**
 * Fixes the home of the transactions that belong on one shard, and leaves the rest to another
 * policy. That of a partitioned function runs at its partition's owner. Any other that can
 * schedule, or write a row whose expiry acts, has to run on shard 0, which keeps their timers. So
 * does one that declares nothing, as the others can then lend their turns for many at once. One
 * that opens a partition should run at its owner, or each range would have to be fetched from
 * there.
 */
public final class Anchoring implements HomePolicy {
  private static final int NONE = -1;

  private final HomePolicy others;
  private final Flows flows;
  private final boolean onFirst;

  private Anchoring(HomePolicy others, Flows flows, boolean onFirst) {
    this.others = others;
    this.flows = flows;
    this.onFirst = onFirst;
  }

  /** Returns the policy for the transactions of an input. */
  public static HomePolicy around(HomePolicy others, Flows flows, Placement placement, int input) {
    if (flows.isPartitioned(input)) {
      return (bundle, owners) ->
          ownersOfPartitions(bundle, flows.partitionTableOf(input), placement);
    }
    boolean onFirst = flows.lookaheadOf(input) != Flows.ENDLESS || flows.declaresNothing(input);
    return onFirst || flows.hasOrderedTables() ? new Anchoring(others, flows, onFirst) : others;
  }

  private static int[] ownersOfPartitions(Bundle bundle, int table, Placement placement) {
    int[] homes = new int[bundle.size()];
    for (int index = 0; index < homes.length; index++) {
      int key = bundle.endKey(index) - 1;
      while (bundle.keys().table(key) != table) {
        key--;
      }
      homes[index] = placement.ownerOf(bundle.keys().code(key));
    }
    return homes;
  }

  @Override
  public int[] homesOf(Bundle bundle, int[] owners) {
    if (onFirst) {
      return new int[bundle.size()];
    }
    int[] homes = others.homesOf(bundle, owners);
    for (int index = 0; index < homes.length; index++) {
      int anchor = anchorOf(bundle, index);
      homes[index] =
          setsDeadlines(bundle, index) ? 0 : anchor == NONE ? homes[index] : owners[anchor];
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
