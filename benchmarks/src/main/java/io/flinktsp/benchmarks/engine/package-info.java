/**
 * The engine under JMH, beside the concurrency control schemes that TStream compares itself with.
 * All run the same functions on the same rows, so only the way of keeping the order differs.
 */
@NullMarked
package io.flinktsp.benchmarks.engine;

import org.jspecify.annotations.NullMarked;
