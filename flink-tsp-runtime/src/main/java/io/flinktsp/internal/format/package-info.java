/**
 * How keys, rows and bundles become bytes, in state and on the network. Savepoints name the
 * snapshot classes here, so those can never move.
 */
@NullMarked
package io.flinktsp.internal.format;

import org.jspecify.annotations.NullMarked;
