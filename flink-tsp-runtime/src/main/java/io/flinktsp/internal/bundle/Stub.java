package io.flinktsp.internal.bundle;

/**
 * Stands in a bundle in place of the event of a transaction that another shard runs. The keys
 * beside it are those that the receiving shard owns.
 */
public record Stub(int home) {}
