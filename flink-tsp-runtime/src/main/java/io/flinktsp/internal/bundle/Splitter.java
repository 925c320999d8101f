package io.flinktsp.internal.bundle;

import io.flinktsp.internal.row.Placement;
import java.util.Arrays;

/** Splits bundles among shards: each transaction to its home, and a stub to each other owner. */
public final class Splitter {
  private final Placement placement;

  public Splitter(Placement placement) {
    this.placement = placement;
  }

  /** Returns the owner of each of the bundle's keys. */
  public int[] ownersOf(Bundle bundle) {
    DeclaredKeys keys = bundle.keys();
    int[] owners = new int[keys.size()];
    for (int key = 0; key < owners.length; key++) {
      owners[key] = placement.ownerOf(keys.code(key));
    }
    return owners;
  }

  /**
   * Sends each shard its part, if it has one, given each key's owner and each transaction's home.
   */
  public void split(Bundle bundle, int[] owners, int[] homes, Post<? super Bundle> post) {
    int shards = placement.shards();
    Bundle[] parts = new Bundle[shards];
    Arrays.setAll(
        parts,
        shard ->
            new Bundle(bundle.input(), 2 * bundle.size() / shards, 2 * owners.length / shards));
    for (int index = 0; index < bundle.size(); index++) {
      int home = homes[index];
      parts[home].add(bundle, index, bundle.event(index));
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        if (owners[key] != home) {
          parts[owners[key]].keys().add(bundle.keys(), key);
        }
      }
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        Bundle part = parts[owners[key]];
        if (part.hasLooseKeys()) {
          part.addInPlaceOf(bundle, index, Stub.of(home));
        }
      }
    }
    for (int shard = 0; shard < shards; shard++) {
      if (parts[shard].size() > 0) {
        post.send(shard, parts[shard]);
      }
    }
  }
}
