/** Applications in S-Store's model: dataflows, windows, follow-ups and timers. */
@NullMarked
package io.flinktsp.examples.dataflows;

import org.jspecify.annotations.NullMarked;
