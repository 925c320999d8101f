package io.flinktsp.internal.order;

/** Carries messages to shards. Those from one sender to one shard stay in order. */
@FunctionalInterface
public interface Post<T> {
  void send(int shard, T message);
}
