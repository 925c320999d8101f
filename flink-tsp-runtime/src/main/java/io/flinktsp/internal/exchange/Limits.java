package io.flinktsp.internal.exchange;

/**
 * The sizes of messages between shards.
 *
 * @param fetchSize how many rows of a partition a borrower gets at first
 * @param batchBytes at what size a message is cut
 */
public record Limits(int fetchSize, long batchBytes) {}
