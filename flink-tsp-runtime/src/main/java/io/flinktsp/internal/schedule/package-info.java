/**
 * Spreads a wave over workers, with the result of a serial run: the serial loop, the graphs, and
 * the choice among them.
 */
@NullMarked
package io.flinktsp.internal.schedule;

import org.jspecify.annotations.NullMarked;
