/**
 * The operators, their keyed state and the job graph. No other package touches Flink's runtime or
 * its internal classes.
 */
@NullMarked
package io.flinktsp.internal.flink;

import org.jspecify.annotations.NullMarked;
