/** Runs SQL scripts on embedded Flink. */
@NullMarked
package io.flinktsp.examples.sql;

import org.jspecify.annotations.NullMarked;
