/** The sort kernels beside hashing, at grouping pairs of a key and a pointer. */
@NullMarked
package io.flinktsp.benchmarks.sort;

import org.jspecify.annotations.NullMarked;
