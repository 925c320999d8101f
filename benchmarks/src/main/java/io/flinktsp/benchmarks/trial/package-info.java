/** One trial: a Flink job between the common generator and sink, and what is measured of it. */
@NullMarked
package io.flinktsp.benchmarks.trial;

import org.jspecify.annotations.NullMarked;
