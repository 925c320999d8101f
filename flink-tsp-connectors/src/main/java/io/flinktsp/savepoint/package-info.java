/**
 * Tables into and out of savepoints. {@link io.flinktsp.savepoint.Savepoint} reads them, and {@link
 * io.flinktsp.savepoint.SavepointBuilder} makes a savepoint from rows or from another savepoint.
 */
@NullMarked
package io.flinktsp.savepoint;

import org.jspecify.annotations.NullMarked;
