/** Measures what more shards add, on TaskManagers that are processes of their own. */
@NullMarked
package io.flinktsp.benchmarks.scale;

import org.jspecify.annotations.NullMarked;
