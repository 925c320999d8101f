/** Measures partitions that are larger than the heap. */
@NullMarked
package io.flinktsp.benchmarks.partitions;

import org.jspecify.annotations.NullMarked;
