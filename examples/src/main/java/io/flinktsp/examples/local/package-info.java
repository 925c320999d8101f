/** What the examples need to run on this machine. */
@NullMarked
package io.flinktsp.examples.local;

import org.jspecify.annotations.NullMarked;
