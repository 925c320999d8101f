/** Precedence graphs, and the ways in which several workers go through one. */
@NullMarked
package io.flinktsp.internal.schedule.graph;

import org.jspecify.annotations.NullMarked;
