/** Reads what an earlier job has stored as the keys, values and events of this one. */
@NullMarked
package io.flinktsp.internal.upgrade;

import org.jspecify.annotations.NullMarked;
