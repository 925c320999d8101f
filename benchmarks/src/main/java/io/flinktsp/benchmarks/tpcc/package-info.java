/** The wholesale supplier that is derived from TPC-C, as a stream of numbered calls. */
@NullMarked
package io.flinktsp.benchmarks.tpcc;

import org.jspecify.annotations.NullMarked;
