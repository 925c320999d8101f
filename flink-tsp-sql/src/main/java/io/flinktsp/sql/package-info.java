/** Bridges from a Java job's transactional operator to Flink's Table API. */
@NullMarked
package io.flinktsp.sql;

import org.jspecify.annotations.NullMarked;
