/** The time until a caller has a final answer. */
@NullMarked
package io.flinktsp.benchmarks.answers;

import org.jspecify.annotations.NullMarked;
