package io.flinktsp.internal.order;

import io.flinktsp.internal.key.Placement;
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
    if (isUniform(homes)) {
      gather(bundle, owners, homes[0], post);
    } else {
      spread(bundle, owners, homes, post);
    }
  }

  /** The home gets the bundle as it is. */
  private void gather(Bundle bundle, int[] owners, int home, Post<? super Bundle> post) {
    Bundle[] parts = emptyParts(bundle, home);
    for (int index = 0; index < bundle.size(); index++) {
      addStubs(bundle, index, owners, home, parts);
    }
    parts[home] = bundle;
    send(parts, post);
  }

  private void spread(Bundle bundle, int[] owners, int[] homes, Post<? super Bundle> post) {
    Bundle[] parts = emptyParts(bundle, -1);
    for (int index = 0; index < bundle.size(); index++) {
      parts[homes[index]].add(bundle, index, bundle.event(index));
      addStubs(bundle, index, owners, homes[index], parts);
    }
    send(parts, post);
  }

  private Bundle[] emptyParts(Bundle bundle, int unused) {
    int shards = placement.shards();
    Bundle[] parts = new Bundle[shards];
    for (int shard = 0; shard < shards; shard++) {
      int room = shard == unused ? 0 : 2;
      parts[shard] =
          new Bundle(
              bundle.input(), room * bundle.size() / shards, room * bundle.keys().size() / shards);
    }
    return parts;
  }

  private static void addStubs(Bundle bundle, int index, int[] owners, int home, Bundle[] parts) {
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

  private static void send(Bundle[] parts, Post<? super Bundle> post) {
    for (int shard = 0; shard < parts.length; shard++) {
      if (parts[shard].size() > 0) {
        post.send(shard, parts[shard]);
      }
    }
  }

  private static boolean isUniform(int[] homes) {
    return homes.length > 0 && Arrays.stream(homes).allMatch(home -> home == homes[0]);
  }
}
