/** Bundles: many transactions, with their places in the order, in one Flink record. */
@NullMarked
package io.flinktsp.internal.bundle;

import org.jspecify.annotations.NullMarked;
