/** Compares whole Flink jobs: starts a JVM for each trial, and reports the figures. */
@NullMarked
package io.flinktsp.benchmarks.jobs;

import org.jspecify.annotations.NullMarked;
