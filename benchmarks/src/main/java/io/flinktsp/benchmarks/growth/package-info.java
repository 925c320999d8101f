/** How time and memory grow with the size of a job. */
@NullMarked
package io.flinktsp.benchmarks.growth;

import org.jspecify.annotations.NullMarked;
