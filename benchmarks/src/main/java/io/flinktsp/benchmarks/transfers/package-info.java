/** Transfers between accounts with the types that applications have. */
@NullMarked
package io.flinktsp.benchmarks.transfers;

import org.jspecify.annotations.NullMarked;
