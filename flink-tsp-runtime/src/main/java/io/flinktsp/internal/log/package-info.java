/** The command log: what a shard has run, in blocks of bytes. */
@NullMarked
package io.flinktsp.internal.log;

import org.jspecify.annotations.NullMarked;
