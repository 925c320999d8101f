package io.flinktsp.internal.exchange;

import io.flinktsp.internal.order.Post;
import org.jspecify.annotations.Nullable;

/** Batches that are being filled, one for each shard. */
final class Outbox {
  /** Small enough to stay in a core's store, and to be on its way while the next is filled. */
  private static final int MAX_BATCH_SIZE = 4096;

  private final Post<? super LoanBatch> post;
  private final @Nullable LoanBatch[] batchs;

  Outbox(int shards, Post<? super LoanBatch> post) {
    this.post = post;
    batchs = new LoanBatch[shards];
  }

  /** Returns a batch with room for a row, given how many are still to leave for all shards. */
  LoanBatch to(int shard, int leaving) {
    LoanBatch batch = batchs[shard];
    if (batch == null || batch.isFull()) {
      send(shard);
      int share = 2 * leaving / batchs.length + Math.min(leaving, 16);
      batch = new LoanBatch(Math.min(MAX_BATCH_SIZE, share));
      batchs[shard] = batch;
    }
    return batch;
  }

  void send() {
    for (int shard = 0; shard < batchs.length; shard++) {
      send(shard);
    }
  }

  private void send(int shard) {
    LoanBatch batch = batchs[shard];
    if (batch != null) {
      batchs[shard] = null;
      post.send(shard, batch);
    }
  }
}
