/** StreamBox-HBM's ten pipelines as whole jobs, on the library's windows and on Flink's own. */
@NullMarked
package io.flinktsp.benchmarks.windows;

import org.jspecify.annotations.NullMarked;
