/**
 * The serial order: bundles of transactions, the backlog that holds them until they are released,
 * and the waves in which they leave it.
 */
@NullMarked
package io.flinktsp.internal.order;

import org.jspecify.annotations.NullMarked;
