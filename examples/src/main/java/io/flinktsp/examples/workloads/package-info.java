/**
 * The four {@link io.flinktsp.examples.workloads.Workload workloads} of the TStream and MorphStream
 * papers. They are examples, and the input of the benchmarks.
 */
@NullMarked
package io.flinktsp.examples.workloads;

import org.jspecify.annotations.NullMarked;
