/** Measures partitions that may be larger than the heap: those of a table, and those of timers. */
@NullMarked
package io.flinktsp.benchmarks.partitions;

import org.jspecify.annotations.NullMarked;
