package io.flinktsp.internal.order;

/**
 * Stands in a router's stream for a bundle that it has handed to a shard in its own JVM.
 *
 * @param padding how many bytes it takes up in the stream. They stand for the bundle's memory, so
 *     that back pressure bounds that.
 */
public record HandedBundle(int input, long ticket, int padding) implements ShardInput {}
