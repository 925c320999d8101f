/** The rows of SQL's tables, events and results, and how they are stored. */
@NullMarked
package io.flinktsp.internal.sql.row;

import org.jspecify.annotations.NullMarked;
