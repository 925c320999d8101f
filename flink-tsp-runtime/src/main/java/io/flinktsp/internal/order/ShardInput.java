package io.flinktsp.internal.order;

/** What a router sends to a shard. */
public sealed interface ShardInput permits Bundle, HandedBundle, Refusal, ReadRequest {
  /** Returns the index of the input that the events came from. */
  int input();
}
