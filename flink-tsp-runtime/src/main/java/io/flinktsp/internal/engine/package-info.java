/**
 * The engine: runs a wave with the result of a serial run. It imports nothing from Flink, and knows
 * nothing of time, state backends or other shards.
 */
@NullMarked
package io.flinktsp.internal.engine;

import org.jspecify.annotations.NullMarked;
