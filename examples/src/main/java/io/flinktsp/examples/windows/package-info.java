/** The ten pipelines of the StreamBox-HBM paper, on the library's windows and made-up events. */
@NullMarked
package io.flinktsp.examples.windows;

import org.jspecify.annotations.NullMarked;
