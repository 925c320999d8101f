package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Post;

/** One shard's place among several, and its way to the others. */
public record Neighbours(int self, Placement placement, Post<LoopMessage> post) {}
