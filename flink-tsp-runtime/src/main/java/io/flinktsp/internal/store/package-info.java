/** A table's rows: how a shard holds them in memory, and how they reach a state backend. */
@NullMarked
package io.flinktsp.internal.store;

import org.jspecify.annotations.NullMarked;
