package io.flinktsp.internal.exchange;

import io.flinktsp.internal.order.Post;
import org.jspecify.annotations.Nullable;

/** Parcels that are being filled, one for each shard. */
final class Outbox {
  /** Small enough to stay in a core's cache, and to be on its way while the next is filled. */
  private static final int MAX_PARCEL_SIZE = 4096;

  private final Post<? super LoanBatch> post;
  private final @Nullable LoanBatch[] parcels;

  Outbox(int shards, Post<? super LoanBatch> post) {
    this.post = post;
    parcels = new LoanBatch[shards];
  }

  /** Returns a parcel with room for a row, given how many are still to leave for all shards. */
  LoanBatch to(int shard, int leaving) {
    LoanBatch parcel = parcels[shard];
    if (parcel == null || parcel.isFull()) {
      send(shard);
      int share = 2 * leaving / parcels.length + Math.min(leaving, 16);
      parcel = new LoanBatch(Math.min(MAX_PARCEL_SIZE, share));
      parcels[shard] = parcel;
    }
    return parcel;
  }

  void send() {
    for (int shard = 0; shard < parcels.length; shard++) {
      send(shard);
    }
  }

  private void send(int shard) {
    LoanBatch parcel = parcels[shard];
    if (parcel != null) {
      parcels[shard] = null;
      post.send(shard, parcel);
    }
  }
}
