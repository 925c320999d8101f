/** The operators, keyed state and job graph of the windows. */
@NullMarked
package io.flinktsp.internal.flink.window;

import org.jspecify.annotations.NullMarked;
