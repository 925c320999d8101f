/** The entry of {@code benchmarks/run}. */
@NullMarked
package io.flinktsp.benchmarks;

import org.jspecify.annotations.NullMarked;
