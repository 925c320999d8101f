/** Event-time windows for any stream. Start with {@link io.flinktsp.window.Windows}. */
@NullMarked
package io.flinktsp.window;

import org.jspecify.annotations.NullMarked;
