/** Compiles the tables and transactions of a catalog, with the help of Flink's planner. */
@NullMarked
package io.flinktsp.internal.sql.plan;

import org.jspecify.annotations.NullMarked;
