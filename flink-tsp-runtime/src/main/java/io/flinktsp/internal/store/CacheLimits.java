package io.flinktsp.internal.store;

import java.util.function.ToLongFunction;

/**
 * How much of one table may be in memory in front of a backend that holds bytes.
 *
 * @param sizes reckons the bytes of what is held for a row
 */
public record CacheLimits(int rows, long bytes, ToLongFunction<Object> sizes) {}
