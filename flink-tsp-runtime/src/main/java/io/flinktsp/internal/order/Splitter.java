package io.flinktsp.internal.order;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.Placement;

/** Splits bundles among shards: each transaction to its home, and a stub to each other owner. */
public final class Splitter {
  /** Stands for the owner of a key that means the copy or the part at the transaction's home. */
  public static final int AT_HOME = -1;

  /** Stands for the owner of a key that means those of all shards. */
  public static final int ON_ALL = -2;

  private final Placement placement;
  private final Flows flows;

  /**
   * How many of the first shards have to see each bundle's latest event, to know where timers stop.
   */
  private final int toldTime;

  public Splitter(Placement placement, Flows flows) {
    this.placement = placement;
    this.flows = flows;
    toldTime = flows.shardsWithCycles(placement.shards());
  }

  /** Returns the owner of each of the bundle's keys. */
  public int[] ownersOf(Bundle bundle) {
    DeclaredKeys keys = bundle.keys();
    int[] owners = new int[keys.size()];
    for (int key = 0; key < owners.length; key++) {
      owners[key] =
          !flows.isEverywhere(keys.table(key))
              ? placement.ownerOf(keys.code(key))
              : keys.isWrite(key) ? ON_ALL : AT_HOME;
    }
    return owners;
  }

  /**
   * Sends each shard its part, if it has one, given each key's owner and each transaction's home.
   */
  public void split(Bundle bundle, int[] owners, int[] homes, Post<? super Bundle> post) {
    if (bundle.size() == 0) {
      return;
    }
    int[] sizes = new int[placement.shards()];
    for (int home : homes) {
      sizes[home]++;
    }
    boolean isGathered = sizes[homes[0]] == homes.length;
    Bundle[] parts = emptyParts(bundle, sizes, isGathered);
    boolean declaresNothing = flows.declaresNothing(bundle.input());
    for (int index = 0; index < homes.length; index++) {
      if (!isGathered) {
        parts[homes[index]].add(bundle, index, bundle.event(index));
      }
      int toAll =
          declaresNothing ? parts.length : addStubKeys(bundle, index, owners, homes[index], parts);
      addStubs(
          bundle,
          index,
          owners,
          homes[index],
          parts,
          Math.max(toAll, index == homes.length - 1 ? toldTime : 0));
    }
    if (isGathered) {
      parts[homes[0]] = bundle;
    }
    for (int shard = 0; shard < parts.length; shard++) {
      if (parts[shard].size() > 0) {
        post.send(shard, parts[shard]);
      }
    }
  }

  /** Each has room for its transactions, and for as many stubs. */
  private static Bundle[] emptyParts(Bundle bundle, int[] sizes, boolean isGathered) {
    Bundle[] parts = new Bundle[sizes.length];
    for (int shard = 0; shard < parts.length; shard++) {
      int room =
          isGathered ? bundle.size() / parts.length : Math.min(bundle.size(), 2 * sizes[shard]);
      parts[shard] =
          new Bundle(
              bundle.input(), room, (int) ((long) room * bundle.keys().size() / bundle.size()));
    }
    return parts;
  }

  /** Returns the number of shards if a key is on all of them, and else 0. */
  private static int addStubKeys(Bundle bundle, int index, int[] owners, int home, Bundle[] parts) {
    int toAll = 0;
    for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
      if (owners[key] == ON_ALL) {
        toAll = parts.length;
        for (int shard = 0; shard < parts.length; shard++) {
          if (shard != home) {
            parts[shard].keys().add(bundle.keys(), key);
          }
        }
      } else if (owners[key] != home && owners[key] != AT_HOME) {
        parts[owners[key]].keys().add(bundle.keys(), key);
      }
    }
    return toAll;
  }

  /** Gives a stub to each shard that has got keys, and to so many of the first in any case. */
  private static void addStubs(
      Bundle bundle, int index, int[] owners, int home, Bundle[] parts, int first) {
    for (int shard = 0; shard < first; shard++) {
      if (shard != home) {
        parts[shard].addInPlaceOf(bundle, index, Stub.of(home));
      }
    }
    for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
      if (owners[key] >= 0 && parts[owners[key]].hasLooseKeys()) {
        parts[owners[key]].addInPlaceOf(bundle, index, Stub.of(home));
      }
    }
  }
}
