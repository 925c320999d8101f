/** Streaming Ledger as it is written without this library. */
@NullMarked
package io.flinktsp.benchmarks.baselines;

import org.jspecify.annotations.NullMarked;
