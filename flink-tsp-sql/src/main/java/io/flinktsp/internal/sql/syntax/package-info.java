/**
 * Reads the text of transaction bodies, and as much of their expressions as the library must know.
 */
@NullMarked
package io.flinktsp.internal.sql.syntax;

import org.jspecify.annotations.NullMarked;
