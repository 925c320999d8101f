/** The shard: holds transactions until the frontier releases them, and runs them in waves. */
@NullMarked
package io.flinktsp.internal.shard;

import org.jspecify.annotations.NullMarked;
