package io.flinktsp.internal.order;

import io.flinktsp.api.Outcome;

/** An event that will not run, being late or having failed in pre-process, with that outcome. */
public record Refusal(int input, Outcome<Object, Object> outcome) implements ShardInput {}
