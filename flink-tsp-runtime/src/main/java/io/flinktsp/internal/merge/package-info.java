/**
 * The merger: makes one change stream per table, and one answer per read, of what all shards send.
 * It knows nothing of Flink's operators, so that the test driver and a simulation can drive it.
 */
@NullMarked
package io.flinktsp.internal.merge;

import org.jspecify.annotations.NullMarked;
