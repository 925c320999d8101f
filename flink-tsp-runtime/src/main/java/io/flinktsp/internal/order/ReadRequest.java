package io.flinktsp.internal.order;

import org.jspecify.annotations.Nullable;

/**
 * Tells every shard of a read. For a periodic read, the timestamp is that of a transaction in the
 * period, since only a shard knows whether that is late by a restored frontier.
 *
 * @param refusal why the read will not run, if its router knows that already
 */
public record ReadRequest(int input, ReadPoint point, @Nullable String refusal)
    implements ShardInput {}
