/** Rows: what identifies one, how a shard holds them in memory, and how they reach a store. */
@NullMarked
package io.flinktsp.internal.row;

import org.jspecify.annotations.NullMarked;
