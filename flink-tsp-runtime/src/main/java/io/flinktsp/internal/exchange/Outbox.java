package io.flinktsp.internal.exchange;

import io.flinktsp.internal.order.Post;
import org.jspecify.annotations.Nullable;

/** Batches that are being filled, one for each shard. */
final class Outbox {
  /** Small enough to stay in a core's store, and to be on its way while the next is filled. */
  private static final int MAX_BATCH_SIZE = 4096;

  private final long batchBytes;
  private final Post<? super LoanBatch> post;
  private final @Nullable LoanBatch[] batches;

  /** The longest chain of batches that has reached this shard. */
  private long hops;

  Outbox(int shards, long batchBytes, Post<? super LoanBatch> post) {
    this.batchBytes = batchBytes;
    this.post = post;
    batches = new LoanBatch[shards];
  }

  /** Returns a batch with room for a row, given how many are still to leave for all shards. */
  LoanBatch to(int shard, int leaving) {
    LoanBatch batch = batches[shard];
    if (batch == null || batch.isFull() || batch.bytes() > batchBytes) {
      send(shard);
      int share = 2 * leaving / batches.length + Math.min(leaving, 16);
      batch = new LoanBatch(Math.min(MAX_BATCH_SIZE, share));
      batches[shard] = batch;
    }
    return batch;
  }

  long hops() {
    return hops;
  }

  void hear(LoanBatch batch) {
    hops = Math.max(hops, batch.hops());
  }

  void send() {
    for (int shard = 0; shard < batches.length; shard++) {
      send(shard);
    }
  }

  private void send(int shard) {
    LoanBatch batch = batches[shard];
    if (batch != null) {
      batches[shard] = null;
      batch.setHops(hops + 1);
      post.send(shard, batch);
    }
  }
}
