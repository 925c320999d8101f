/** Turns the classes of a Java job into columns. */
@NullMarked
package io.flinktsp.internal.sql.bridge;

import org.jspecify.annotations.NullMarked;
