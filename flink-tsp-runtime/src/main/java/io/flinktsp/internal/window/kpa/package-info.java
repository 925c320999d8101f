/**
 * Key pointer arrays (KPAs), after StreamBox-HBM: grouping by sorting pairs of a key and a pointer,
 * off the heap, while the records stay where they are. Nothing here imports from Flink.
 */
@NullMarked
package io.flinktsp.internal.window.kpa;

import org.jspecify.annotations.NullMarked;
