/**
 * The protocol by which shards lend each other rows. It imports nothing from Flink and never
 * blocks, so that a simulation can drive it.
 */
@NullMarked
package io.flinktsp.internal.exchange;

import org.jspecify.annotations.NullMarked;
