/**
 * The catalog, and the sources and sinks by which Flink's planner builds its operator into a job.
 */
@NullMarked
package io.flinktsp.internal.sql.catalog;

import org.jspecify.annotations.NullMarked;
