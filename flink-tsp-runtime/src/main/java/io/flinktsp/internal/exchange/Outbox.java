package io.flinktsp.internal.exchange;

import org.jspecify.annotations.Nullable;

/** Batches that are being filled, one for each shard. */
final class Outbox {
  /** Small enough to stay in a core's cache, and to be on its way while the next is filled. */
  private static final int MAX_BATCH_SIZE = 4096;

  private final Neighbours neighbours;
  private final long batchBytes;
  private final Synchronizer synchronizer;
  private final @Nullable LoanBatch[] batches;

  /** The longest chain of batches that has reached this shard. */
  private long hops;

  Outbox(Neighbours neighbours, long batchBytes, Synchronizer synchronizer) {
    this.neighbours = neighbours;
    this.batchBytes = batchBytes;
    this.synchronizer = synchronizer;
    batches = new LoanBatch[neighbours.placement().shards()];
  }

  long hops() {
    return hops;
  }

  void hear(LoanBatch.Envelope envelope) {
    hops = Math.max(hops, envelope.hops());
    synchronizer.hear(envelope.sender(), envelope.step());
  }

  /** Returns a batch with room for a row, given how many are still to leave for all shards. */
  LoanBatch to(int shard, int leaving) {
    LoanBatch batch = batches[shard];
    if (batch == null || batch.isFull() || batch.bytes() > batchBytes) {
      if (batch != null) {
        send(shard, batch, false);
      }
      int share = 2 * leaving / batches.length + Math.min(leaving, 16);
      batch = new LoanBatch(Math.min(MAX_BATCH_SIZE, share));
      batches[shard] = batch;
    }
    return batch;
  }

  /** Sends all batches, and an empty one to each other shard that the synchronizer has news for. */
  void send() {
    for (int shard = 0; shard < batches.length; shard++) {
      LoanBatch batch = batches[shard];
      if (batch != null || synchronizer.owes(shard)) {
        batches[shard] = null;
        send(shard, batch != null ? batch : new LoanBatch(0), true);
      }
    }
  }

  private void send(int shard, LoanBatch batch, boolean isLast) {
    batch.seal(
        new LoanBatch.Envelope(neighbours.self(), synchronizer.tell(shard, isLast), hops + 1));
    neighbours.post().send(shard, batch);
  }
}
