/** The peers that are SQL databases. */
@NullMarked
package io.flinktsp.benchmarks.sql;

import org.jspecify.annotations.NullMarked;
