/** Measures how a backlog of unreleased transactions fills and drains in a small heap. */
@NullMarked
package io.flinktsp.benchmarks.backfill;

import org.jspecify.annotations.NullMarked;
